"""Detects network folders, where a watch starts without error but sees no remote write."""

from __future__ import annotations

from pathlib import PurePath

# Any FUSE file system counts, as do the folders that virtual machines share with their host.
_REMOTE_TYPES = (
    *("nfs", "cifs", "smb", "afp", "afs", "webdav", "davfs", "ceph", "lustre", "gpfs"),
    *("fuse", "macfuse", "osxfuse", "9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs", "prl_fs"),
)


def is_remote(folder: PurePath) -> bool:
    """In doubt, yes: polling a local folder only costs a little time."""
    import psutil  # Slow to import, and the window should not wait for it.

    if folder.drive.startswith("\\\\"):
        return True
    try:
        mounts = [
            m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)
        ]
    except OSError:
        return True
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    return not mount or mount.fstype.startswith(_REMOTE_TYPES) or "remote" in mount.opts.split(",")
