"""Who else may use what is written, whatever the writer's umask."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_GROUPS_OWN = stat.S_ISGID | stat.S_IWGRP


def _permit(path: Path, bits: int) -> None:
    """Someone else's file is theirs to change."""
    found = path.stat()
    if found.st_uid == os.geteuid():
        path.chmod(found.st_mode | bits & (0o777 if path.is_dir() else 0o666))


def publish(*paths: Path) -> None:
    """For what lies in SEQWARRANT_HOME, so that its own mode alone says who may read there."""
    for path in paths:
        _permit(path, 0o055)


def make_published(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    publish(folder)


def make_as_private_as(source: Path, folder: Path) -> None:
    """A folder for a copy of the source's content, which only the source's readers can enter."""
    if folder.exists():
        return
    folder.mkdir(mode=0o700, exist_ok=True)  # Closed first, so that a kill cannot leave it open.
    real, common = source.resolve(), folder.resolve().parents
    closed = [p for p in real.parents if p not in common and not p.stat().st_mode & stat.S_IXOTH]
    group = (file := real.stat()).st_gid
    if file.st_mode & stat.S_IROTH and not closed:
        publish(folder)
    elif _lets(group, stat.S_IRGRP, real) and all(_lets(group, stat.S_IXGRP, p) for p in closed):
        with suppress(PermissionError):  # Another user made it first, or we are not in that group.
            os.chown(folder, -1, group)
            folder.chmod(0o750)


def _lets(group: int, bit: int, path: Path) -> bool:
    """Under an ACL, the group's bits show what some named user may do."""
    found = path.stat()
    with suppress(AttributeError, OSError):  # The system has no such ACLs, or this file has none.
        os.getxattr(path, "system.posix_acl_access")
        return False
    return found.st_gid == group and bool(found.st_mode & bit)


def write_for_group(project: Path, *made_already: Path) -> None:
    """A setgid folder that its group may write to is the group's, under cron's umask too."""
    if project.is_dir() and project.stat().st_mode & _GROUPS_OWN == _GROUPS_OWN:
        os.umask(os.umask(0o077) & ~0o070)
        for path in filter(Path.exists, made_already):
            _permit(path, 0o070)
