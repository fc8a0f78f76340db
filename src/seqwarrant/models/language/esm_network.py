"""ESM-2's own layers, run only as far as the masked residues need."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.models.esm.modeling_esm import apply_rotary_pos_emb

from seqwarrant.models.dna import Floats

_MASK = "#"


class Network:
    """Each call takes sequences of one length, so that nothing is padded."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model = model
        self.tokens: dict[str, int] = tokenizer.get_vocab() | {_MASK: tokenizer.mask_token_id}
        for layer in model.esm.encoder.layer:  # The same function, in one sweep instead of five.
            layer.intermediate = torch.nn.Sequential(layer.intermediate.dense, torch.nn.GELU())

    @staticmethod
    def mask(ref: str, alt: str) -> str:
        return "".join(old if old == new else _MASK for old, new in zip(ref, alt, strict=True))

    @torch.inference_mode()
    def masked(self, sequences: Sequence[str]) -> list[Floats]:
        """For each sequence, the log-probabilities (its masked residues, tokens)."""
        esm, ids = self._model.esm, self._ids(sequences)
        states = esm.embeddings(input_ids=ids)
        turns = esm.rotary_emb(states, torch.arange(ids.shape[1], device=ids.device)[None])
        *layers, last = esm.encoder.layer
        for layer in layers:
            states = layer(states, position_embeddings=turns)
        hidden = ids == self.tokens[_MASK]
        found = esm.encoder.emb_layer_norm_after(_only_at(hidden, last, states, turns))
        logs = self._model.lm_head(found).log_softmax(-1).cpu()
        return [part.numpy() for part in logs.split(hidden.sum(1).tolist())]

    @torch.inference_mode()
    def embeddings(self, sequences: Sequence[str]) -> list[Floats]:
        states = self._model.esm(self._ids(sequences)).last_hidden_state
        return list(states[:, 1:-1].mean(1).cpu().numpy())

    def _ids(self, sequences: Sequence[str]) -> torch.Tensor:
        ids = [[self.tokens[token] for token in ("<cls>", *each, "<eos>")] for each in sequences]
        return torch.tensor(ids, device=self._model.device)


def _only_at(wanted: torch.Tensor, layer: Any, states: torch.Tensor, turns: Any) -> Any:
    """`layer(states)[wanted]`. Other positions are needed only as keys and values."""
    attention, columns = layer.attention.self, wanted.any(0)

    def heads(values: Any) -> Any:  # (sequences, heads, positions, width)
        return values.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)

    normal = layer.attention.LayerNorm(states)
    query, key = heads(attention.query(normal[:, columns])), heads(attention.key(normal))
    query, _ = apply_rotary_pos_emb(query, query, *(turn[:, columns] for turn in turns))
    _, key = apply_rotary_pos_emb(key[:, :0], key, *turns)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        query, key, heads(attention.value(normal))
    )
    attended = layer.attention.output(mixed.transpose(1, 2).flatten(2), states[:, columns])
    return layer.feed_forward_chunk(attended[wanted[:, columns]])
