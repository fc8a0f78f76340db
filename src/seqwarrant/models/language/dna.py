"""DNA language models in the hub's format, masked or causal."""

from collections.abc import Mapping, Sequence
from itertools import groupby, product, takewhile
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import PositiveInt

from seqwarrant.genome.reference import Reference
from seqwarrant.models.dna import Output, window
from seqwarrant.models.language.likelihood import LikelihoodAdapter
from seqwarrant.models.language.pretrained import load_pretrained
from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.documents import Frozen
from seqwarrant.spec.errors import UserError


class Settings(Frozen):
    masked: bool
    token: PositiveInt  # The bases in one.
    prefix: tuple[str, ...]  # The tokens that open a sequence.
    seconds: float


class Adapter(LikelihoodAdapter):
    def __init__(self, card: ModelCard, parameters: Mapping[str, Any], genes: pl.DataFrame) -> None:
        super().__init__(card, parameters, genes)
        settings = Settings.parse(card.settings, f"The settings of {card.name}")
        self._masked, self._width, self._prefix = settings.masked, settings.token, settings.prefix
        # Only then do both strands centre on the same token.
        odd = card.context % (2 * self._width) == self._width
        if not (odd and "indel" not in card.variant_classes if self._masked else self._width == 1):
            raise UserError(
                f"The card of {card.name} does not fit its adapter. Give a masked model an odd "
                "number of whole tokens as its context, and no indels; a causal model, token: 1."
            )

    def longest_allele(self) -> int:
        """A masked model's alleles end within the middle token."""
        return self._width - self._width // 2 if self._masked else super().longest_allele()

    def scored_bases(self, allele: Mapping[str, Any], reference: Reference) -> str:
        token = window(reference, allele, self._width).ref
        return token + super().scored_bases(allele, reference)

    def load(self, weights: Path, device: str) -> None:
        head = "AutoModelForMaskedLM" if self._masked else "AutoModelForCausalLM"
        self._model, self._tokenizer = load_pretrained(self.card, weights, device, head)
        self._vocabulary: dict[str, int] = self._tokenizer.get_vocab()
        self._device = device
        words = map("".join, product("ACGT" if self._masked else "ACGTN", repeat=self._width))
        if lacking := [word for word in (*self._prefix, *words) if word not in self._vocabulary]:
            raise UserError(
                f"The tokenizer in {weights} has no token {lacking[0]}. Check the settings `token` "
                f"and `prefix` on the card of {self.card.name}."
            )

    def predict(self, sequences: Sequence[str]) -> Sequence[Output]:
        import torch

        with torch.inference_mode():
            if not self._masked:
                return self._causal([[*self._prefix, *bases] for bases in sequences])
            # Tokens are never padded: a neighbour in the batch must not change a score.
            runs = groupby(map(self._known_run, sequences), lambda run: (len(run[0]), run[1]))
            return [
                output
                for (_, middle), alike in runs
                for output in self._middle([tokens for tokens, _ in alike], middle)
            ]

    def _known_run(self, bases: str) -> tuple[list[str], int]:
        """The tokens as far as the nearest N on each side, and the middle one's index.

        The model's own tokenizer would spell N base by base, and lose the frame after it.
        """
        words = [bases[at : at + self._width] for at in range(0, len(bases), self._width)]
        before, onward = (
            list(takewhile(lambda word: "N" not in word, side))
            for side in (words[: len(words) // 2][::-1], words[len(words) // 2 :])
        )
        return [*self._prefix, *before[::-1], *onward], len(self._prefix) + len(before)

    def _middle(self, tokens: list[list[str]], middle: int) -> list[Output]:
        """The middle token's log-probability, given the rest. A site's alleles share one pass."""
        ids = self._ids(tokens)
        hidden = ids.clone()
        hidden[:, middle] = self._tokenizer.mask_token_id
        distinct, which = hidden.unique(dim=0, return_inverse=True)
        logs = self._run(distinct).logits[:, middle].log_softmax(-1)
        states = None
        if self.parameters["embeddings"]:
            states = self._run(ids, output_hidden_states=True).hidden_states
        return self._outputs(logs[which, ids[:, middle]], states)

    def _causal(self, tokens: list[list[str]]) -> list[Output]:
        """The mean log-probability of each base but N, given those before it."""
        ids = self._ids(tokens)
        found = self._run(ids, output_hidden_states=self.parameters["embeddings"])
        logs = found.logits[:, :-1].log_softmax(-1).gather(2, ids[:, 1:, None])[..., 0].double()
        known = ids[:, 1:] != self._vocabulary["N"]
        return self._outputs((logs * known).sum(1) / known.sum(1), found.hidden_states)

    def _ids(self, tokens: list[list[str]]) -> Any:
        import torch

        ids = [[self._vocabulary[token] for token in each] for each in tokens]
        return torch.tensor(ids, device=self._device)

    def _run(self, ids: Any, **options: bool) -> Any:
        if self._masked:  # HyenaDNA takes no attention mask, and some masked models need one.
            return self._model(ids, attention_mask=ids.new_ones(ids.shape), **options)
        return self._model(ids, **options)

    def _outputs(self, likelihoods: Any, states: Any) -> list[Output]:
        columns = {"likelihood": likelihoods}
        if self.parameters["embeddings"]:
            columns["embedding"] = states[-1][:, len(self._prefix) :].mean(1)
        rows = zip(*(column.cpu().numpy() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]
