"""Mirrors in a real S3 service: SeaweedFS, on loopback."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import registry_wire as wire
from support.servers import free_port
from support.tools import conda_tool
from support.user import snapshot

pytestmark = pytest.mark.slow

ACCESS = {"AWS_ACCESS_KEY_ID": "mirror", "AWS_SECRET_ACCESS_KEY": "hunter2"}
MORE_THAN_ONE_LISTING = 1100
START_SECONDS = 90


@pytest.fixture
def endpoint(user):
    """A service with the bucket `skills`, which anyone may read and only ACCESS may write."""
    folder = user.folder / "weed"
    folder.mkdir()
    keys = [{"accessKey": ACCESS["AWS_ACCESS_KEY_ID"], "secretKey": ACCESS["AWS_SECRET_ACCESS_KEY"]}]
    identities = [
        {"name": "mirror", "credentials": keys, "actions": ["Admin"]},
        {"name": "anonymous", "actions": ["Read"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    command = [conda_tool("seaweedfs", "weed"), "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json",
               "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0",
               "-master.volumeSizeLimitMB=64", "-volume.max=64", *(f"-{name}={port}" for name, port in ports.items())]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    with (folder / "log").open("w") as log:
        weed = user.start(*command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
    try:
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", ":".join(ACCESS.values())]
        create = ["curl", "-sf", "--noproxy", "*", "-X", "PUT", *signed, f"{url}/skills"]
        deadline = time.monotonic() + START_SECONDS
        while subprocess.run(create, check=False).returncode != 0:
            assert weed.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.3)
        yield url
    finally:
        os.killpg(weed.pid, signal.SIGKILL)
        weed.wait()


def test_a_bucket_is_written_refreshed_and_read(user, new_user, endpoint):
    registry, key = wire.Registry(user.new_registry()), wire.Key()
    assert registry.publish(key, *(wire.release(key, f"skill-{n}") for n in range(MORE_THAN_ONE_LISTING))) == "ok"
    source = user.publish("big", files={"data": os.urandom(900_000)})
    bucket = "s3://skills/mirrors/team"
    user.env.update(ACCESS, AWS_ENDPOINT_URL=endpoint)

    denied = user.swpm("mirror", "team", bucket, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=1)
    assert "AWS_SECRET_ACCESS_KEY" in denied.stderr
    assert len(user.swpm("mirror", "team", bucket, "--json").json["added"]) == MORE_THAN_ONE_LISTING + 1
    assert not user.swpm("mirror", "team", bucket, "--json").json["changed"]
    for name in ("later", "latest"):
        user.publish(name)
        assert [added["name"] for added in user.swpm("mirror", "team", bucket, "--json").json["added"]] == [name]

    user.swpm("mirror", bucket, user.folder / "back")
    assert snapshot(user.folder / "back" / "packages") == snapshot(registry.directory / "packages")
    reader = new_user("reader")
    reader.add_registry(f"{endpoint}/skills/mirrors/team")
    reader.swpm("install", "big", "latest")
    assert snapshot(reader.which("big")) == snapshot(source)
