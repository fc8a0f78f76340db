"""What the workbench's routes take and return."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

Words = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00-\x1f]*$")]
ConversationId = Annotated[str, Field(pattern=r"^[0-9a-f]{8,32}$")]
Figure = Literal["tracks", "embeddings", "saturation", "comparison", "gwas"]
# Not every reader of OpenAPI takes `prefixItems`, which is how a tuple is described.
_PAIR = {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}
Facts = list[Annotated[tuple[str, str], WithJsonSchema(_PAIR)]]  # Labels and their text.


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class Me(BaseModel):
    name: str
    role: str
    project: str
    screens: list[str] = Field(description="Those that this role may open")
    may_start: bool


class PlanView(BaseModel):
    problems: list[str] = Field([], description="With any, only the profiles are given")
    facts: Facts = []
    digest: str | None = None
    changes: list[str] | None = Field(None, description="Since the last warrant. Null with none")
    cost: str | None = None
    notes: list[str] = []
    approved: bool = False
    refusal: str | None = Field(None, description="Why it may not run now")
    profiles: list[str] = []


class Approval(BaseModel):
    of: Literal["plan", "service"]
    state: Literal["faulty", "needs_request", "needs_signature", "signed"]
    text: str
    command: str | None = Field(None, description="To type in a terminal. KEY is the person's own")
    digest: str | None = None
    changes: list[str] | None = None
    requester: str | None = None
    approver: str | None = None
    expires: str | None = None


class Start(_Given):
    profile: Words = "local"


class Paging(_Given):
    """A row must meet every condition that is given."""

    gene: Words | None = None
    region: Words | None = None
    sample: Words | None = None
    variant: Words | None = None
    consequence: Words | None = None
    model: Words | None = None
    min_score: float | None = None
    max_frequency: float | None = Field(None, ge=0, le=1)
    sort: Words | None = Field(None, description="A column. Default: the rank")
    descending: bool = False
    offset: int = Field(0, ge=0, le=2**31)
    limit: int = Field(50, ge=1, le=500)


class Column(BaseModel):
    column: str
    layer: str
    source: str
    description: str | None


class Variants(BaseModel):
    total: int
    offset: int
    columns: list[Column]
    rows: list[dict[str, Any]]
    samples: list[str]
    scores: list[str]
    caution: str | None


class FigureChoice(BaseModel):
    """The parameters of one figure that the saved results hold."""

    figure: Figure
    model: str | None = None
    of: str | None = None


class Card(BaseModel):
    name: str
    title: str
    version: str | None
    use: str = Field(description="A model's tasks, or where a plan names a resource")
    licence: str
    installed: bool
    command: str | None = Field(description="To fetch it")
    facts: Facts
    limits: list[str]


class Catalogue(BaseModel):
    models: list[Card]
    resources: list[Card]
    problems: list[str]


class Sentence(BaseModel):
    seq: int
    time: str
    user: str
    event: str
    text: str
    details: Facts


class LedgerView(BaseModel):
    verified: bool
    headline: str
    faults: list[str]
    statements: Facts
    lines: list[Sentence] = Field(description="The oldest first")


class Planner(BaseModel):
    model: str | None
    problem: str | None = Field(description="How to set one, where there is none")


class Say(Start):
    request: str = Field(min_length=1, max_length=4000)
    conversation: ConversationId | None = Field(None, description="One of the caller's own")


class Event(BaseModel):
    """One line of a chat. A turn opens with `request`, and ends with `reply` or `error`.

    request: conversation, text. action: action, arguments. result: action, ok, and result or
    error. reply: outcome (plan, question, refusal, answer or started), text, choices, model, why,
    diff, notes, and hypothesis, which alone holds a language model's words. error: text.
    """

    event: Literal["request", "action", "result", "reply", "error"]
    data: dict[str, Any]


class Talk(BaseModel):
    id: str
    title: str
    time: str
