from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from seqwarrant.spec.policy import Person

_PERSON = "NAME=KEY.pub"


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to make the project.")],
    approver: Annotated[list[str], Option(metavar=_PERSON, help="Who may approve. Repeatable.")],
    requester: Annotated[
        list[str] | None, Option(metavar=_PERSON, help="Who may request approval. Repeatable.")
    ] = None,
    samples: Annotated[
        Path | None, Option(help="Fill the sheet from the BAM, CRAM and VCF files in this folder.")
    ] = None,
    account: Annotated[str | None, Option(help="The Slurm account.")] = None,
    partition: Annotated[str | None, Option(help="The Slurm partition.")] = None,
    gpu_partition: Annotated[str | None, Option(help="The Slurm partition with GPUs.")] = None,
    planner: Annotated[
        str | None,
        Option(
            metavar="MODEL[=API_BASE]",
            help="A language model that `ask` may use, as litellm names it.",
        ),
    ] = None,
    planner_is_local: Annotated[
        bool, Option("--planner-is-local", help="It runs on the site, so it may see variants.")
    ] = False,
) -> None:
    """Make a project: a Snakefile, a plan, a sample sheet, a policy and profiles."""
    from seqwarrant.runner.projects.scaffold import create
    from seqwarrant.spec.policy import Endpoint

    slurm = {"account": account, "partition": partition, "gpu_partition": gpu_partition}
    model, _, base = (planner or "").partition("=")
    given = {"model": model, "api_base": base or None, "local": planner_is_local}
    endpoint = Endpoint.parse(given, "--planner") if model else None
    people = [*map(_person, approver)], [*map(_person, requester or [])]
    create(folder, *people, samples, slurm, endpoint)
    if samples:
        print("Samples are named after their files. Rename any that could identify a person.")
    print(
        f"Made {folder}. In it, edit config/config.yaml and config/samples.tsv. Then:\n"
        "  seqwarrant check\n"
        "  seqwarrant approve --key KEY\n"
        "  snakemake --cores 4        # or: snakemake --profile slurm"
    )


def _person(text: str) -> "Person":
    from seqwarrant.governance.auditing.trust import read_trusted
    from seqwarrant.spec.errors import UserError
    from seqwarrant.spec.policy import Person
    from seqwarrant.spec.reading.paths import typed_path

    name, _, file = text.partition("=")
    if not file:
        raise UserError(f"{text!r} is not {_PERSON}. Write it as ada=~/.ssh/id_ed25519.pub.")
    key, *others = read_trusted([path := typed_path(file)])
    if others:
        raise UserError(f"{path} holds several keys. Give a file with {name}'s key alone.")
    return Person.parse({"name": name, "key": key}, str(path))
