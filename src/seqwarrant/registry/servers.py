"""Server cards: those that ship with seqwarrant, or a site's in their place."""

import os
from pathlib import Path

from seqwarrant.spec.reading.files import read_yaml
from seqwarrant.spec.servers import ServerCard, Servers
from seqwarrant.storage.locations import BUNDLED


def server_cards(extra_file: Path | None = None) -> tuple[ServerCard, ...]:
    """In order of preference. A site's file stands alone, so it can keep runs off a login node."""
    if extra_file:
        content = read_yaml(extra_file)
        listed = {"servers": content} if isinstance(content, list) else content
        cards = Servers.parse(listed, str(extra_file)).servers
    else:
        cards = tuple(map(ServerCard.read, sorted(BUNDLED.glob("registry/servers/*.yaml"))))
    return tuple(_sized(card) if card.adapter_type == "local" else card for card in cards)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _sized(card: ServerCard) -> ServerCard:
    """What a local card leaves out is what this machine has."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    found = {"cpu": cores(), "ram_gb": round(memory / 2**30, 1)}
    resources = card.resources.model_copy(
        update=found | card.resources.model_dump(exclude_none=True)
    )
    return card.model_copy(update={"resources": resources})
