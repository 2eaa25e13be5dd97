"""A real ext4 file system whose power can be cut: an image on a loop device, in a mount namespace of the test's own."""

import ctypes
import os
import subprocess
import uuid
from contextlib import contextmanager

import pytest

CLONE_NEWNS = 0x20000
IMAGE_SIZE = "48M"
# The harshest that ext4 allows: nothing is written on a timer, and a rename does not flush the file that it moves.
MOUNT_OPTIONS = "loop,commit=600,noauto_da_alloc"


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def _own_mounts():
    """What this thread and its children mount is seen by nobody else, and goes when they do."""
    libc = ctypes.CDLL(None, use_errno=True)
    folder = os.getcwd()
    with open("/proc/thread-self/ns/mnt") as outside:
        if libc.unshare(CLONE_NEWNS):
            pytest.skip(f"needs a mount namespace for a loop mount: {os.strerror(ctypes.get_errno())}")
        try:
            _run("mount", "--make-rprivate", "/")
            yield
        finally:
            assert libc.setns(outside.fileno(), CLONE_NEWNS) == 0
            os.chdir(folder)


class Disk:
    """Its files are in `folder`."""

    def __init__(self, scratch):
        self.folder, self._image, self._boot_id = scratch / "disk", scratch / "image", scratch / "boot-id"
        self.folder.mkdir()
        self._boot_id.write_text(f"{uuid.uuid4()}\n")
        _run("/sbin/mkfs.ext4", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", self._image, IMAGE_SIZE)
        _run("mount", "-o", MOUNT_OPTIONS, self._image, self.folder)
        _run("mount", "--bind", self._boot_id, "/proc/sys/kernel/random/boot_id")

    def _copy(self, name):
        _run("cp", "--sparse=always", self._image, self._image.with_name(name))

    def _switch_to(self, name):
        _run("umount", self.folder)
        self._image.unlink()
        _run("cp", "--sparse=always", self._image.with_name(name), self._image)
        _run("mount", "-o", MOUNT_OPTIONS, self._image, self.folder)

    def save(self):
        """Writes everything out, and keeps that state for `restore`."""
        _run("sync", "--file-system", self.folder)
        self._copy("saved")

    def restore(self):
        self._switch_to("saved")

    def cut_power(self, *, names_survive):
        """Keeps only what has reached the device, and starts again as a new boot. With `names_survive`, another
        program's fsync has just committed the journal, so new files are there, and empty unless they were synced."""
        if names_survive:
            with open(self.folder / f"bystander-{uuid.uuid4()}", "w") as bystander:
                os.fsync(bystander.fileno())
        self._copy("cut")
        self._switch_to("cut")
        self._boot_id.write_text(f"{uuid.uuid4()}\n")


@contextmanager
def mounted_disk(scratch):
    with _own_mounts():
        try:
            disk = Disk(scratch)
        except subprocess.CalledProcessError as refusal:
            pytest.skip(f"needs a loop mount: {refusal.stderr.decode().strip()}")
        try:
            yield disk
        finally:
            _run("umount", disk.folder)
