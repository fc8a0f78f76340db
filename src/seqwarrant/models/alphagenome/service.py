"""Talking to AlphaGenome through its SDK: the address, the key, waiting and failing."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

import grpc
from alphagenome.data import genome
from alphagenome.models import dna_client, variant_scorers

from seqwarrant.spec.cards import ModelCard
from seqwarrant.spec.errors import UserError

_DEADLINE = "600s"  # For one request. The SDK sets none, so a silent server would hold the job.
_BUSY_TRIES, _BUSY_SECONDS = 6, 30  # On top of the SDK's own ten seconds: some eight minutes.
_WRONG_KEY = "Check the key in {variable}."
_FIXES = {
    "UNAUTHENTICATED": _WRONG_KEY,
    "PERMISSION_DENIED": _WRONG_KEY,
    "INVALID_ARGUMENT": "Check the key in {variable}, and the card's settings.",
    "RESOURCE_EXHAUSTED": "The key's quota is spent. Run again later, with fewer jobs at once.",
}
_OUTAGE = "Check that this machine can reach it, and run again later."


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]+", key):  # gRPC would print a key that it cannot send.
        state = "holds a space or a character that no key has" if key else "is not set"
        raise UserError(f"The variable {variable} {state}. Export the service's API key in it.")
    return key


def _channel(address: str) -> Any:
    """The SDK's `create` knows only TLS, and waits for ever on a server that is down."""
    scheme, target = address.split("://")
    config = {"methodConfig": [{"name": [{}], "timeout": _DEADLINE}]}
    options = [
        ("grpc.max_receive_message_length", -1),
        ("grpc.service_config", json.dumps(config)),
        ("grpc.service_config_disable_resolution", 1),
    ]
    if scheme == "http":  # A proxy would carry the plain text off this machine.
        return grpc.insecure_channel(target, [*options, ("grpc.enable_http_proxy", 0)])
    return grpc.secure_channel(f"dns:///{target}", grpc.ssl_channel_credentials(), options)


class Service:
    """A site is a chromosome as the service spells it, POS, REF and ALT. A start counts from 0."""

    def __init__(self, card: ModelCard) -> None:
        self._card, self._key = card, _key(card.variables[0])
        self._client = dna_client.DnaClient(
            channel=_channel(str(card.address)), metadata=[("x-goog-api-key", self._key)]
        )

    def scores(self, site: Sequence[Any], start: int, scorers: Sequence[str]) -> Any:
        """An AnnData for each of the maker's recommended scorers, (genes or 1, tracks)."""
        chosen = [variant_scorers.RECOMMENDED_VARIANT_SCORERS[name] for name in scorers]
        return self._ask(self._client.score_variant, site, start, variant_scorers=chosen)

    def tracks(
        self, site: Sequence[Any], start: int, output: str, terms: Sequence[str]
    ) -> tuple[Any, Any]:
        """REF's and ALT's TrackData, (bases, tracks)."""
        kind = dna_client.OutputType[output]
        found = self._ask(
            self._client.predict_variant,
            site,
            start,
            requested_outputs=[kind],
            ontology_terms=terms,
        )
        return found.reference.get(kind), found.alternate.get(kind)

    def _ask(self, method: Any, site: Sequence[Any], start: int, **options: Any) -> Any:
        card = self._card
        patient = dna_client.retry_rpc(
            method,
            max_attempts=_BUSY_TRIES,
            initial_backoff=_BUSY_SECONDS,
            retry_status_codes={grpc.StatusCode.RESOURCE_EXHAUSTED},
        )
        interval = genome.Interval(site[0], start, start + card.context)
        try:
            return patient(interval, genome.Variant(*site), **options)
        except grpc.RpcError as error:
            code, said = error.code().name, error.details() or ""
        except (IndexError, ValueError) as error:  # How the SDK meets an answer that is cut short.
            code, said = "a malformed answer", str(error)
        fix = _FIXES.get(code, _OUTAGE).format(variable=card.variables[0])
        said = said.replace(self._key, "KEY")[:200]
        raise UserError(f"{card.title} at {card.address} failed with {code} ({said!r}). {fix}")
