"""Warm calls, with the sandbox and receipts on, beside Skillware's own validate and execute. Needs SWPM_TEST_REPOS."""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.mcp import Mcp
from support.user import BUILD, ROOT, User

LIMITER, TOOL = "monitoring/token_limiter", "monitoring__token_limiter"
STEP = {"setpoint": 60, "measurement": 56, "dt": 0.5, "kp": 2, "ki": 1, "output_min": 0, "output_max": 100}
CALLS, PEER_CALLS, WARM_UP = 5000, 300, 50


def budget(number):
    """No two calls are alike, so that nobody's cache answers."""
    return {"task_id": f"t{number}", "current_token_count": 900, "max_allowed_tokens": 1000}


def timed(call, count=CALLS):
    """Microseconds for each call after the first few."""
    samples = []
    for number in range(WARM_UP + count):
        start = time.perf_counter()
        call(number)
        samples.append((time.perf_counter() - start) * 1e6)
    return samples[WARM_UP:]


def warned(result):
    assert result["action"] == "WARN", result


def skillware(checkout):
    sys.path.insert(0, str(checkout))
    from skillware.core.loader import SkillLoader

    skill = SkillLoader.load_skill(str(checkout / "skills" / LIMITER))["class"]()

    def call(number):
        skill.validate_params(budget(number))
        warned(skill.execute(budget(number)))

    return timed(call, PEER_CALLS)


def through_python(user):
    os.environ.update(user.env, SWPM_LIBRARY=str(BUILD / "lib/libswpm.so"))
    sys.path.insert(0, str(ROOT / "python"))
    import swpm

    async def awaited(project):
        samples = []
        for number in range(CALLS):
            start = time.perf_counter()
            warned(await project.acall(LIMITER, budget(number)))
            samples.append((time.perf_counter() - start) * 1e6)
        return samples

    with swpm.Project(user.project) as project:
        blocking = timed(lambda number: warned(project.call(LIMITER, budget(number))))
        return blocking, asyncio.run(awaited(project)), timed(lambda _: project.call("pid-step", STEP)["output"])


def through_mcp(user):
    with Mcp(user, revision="2025-11-25") as mcp:
        return timed(lambda number: warned(mcp.call(TOOL, **budget(number))["structuredContent"]))


def through_c(user):
    program = user.folder / "warm_call"
    user.run("cc", "-O2", f"-I{ROOT}/include", Path(__file__).with_name("warm_call.c"), f"-L{BUILD}/lib", "-lswpm",
             f"-Wl,-rpath,{BUILD}/lib", "-o", program)
    samples = user.run(program, "pid-step", json.dumps(STEP), WARM_UP + CALLS).stdout.split()
    return [float(sample) for sample in samples[WARM_UP:]]


def main():
    sys.dont_write_bytecode = True
    checkout = Path(os.environ.get("SWPM_TEST_REPOS") or sys.exit(__doc__)) / "skillware"
    with tempfile.TemporaryDirectory() as folder:
        user = User(folder)
        user.swpm("install", checkout / "skills" / LIMITER, "pid-step")
        theirs = skillware(checkout)
        blocking, awaited, native = through_python(user)
        rows = [
            ("token_limiter", "Skillware, in its host's process", theirs),
            ("token_limiter", "Python binding", blocking),
            ("token_limiter", "Python binding, asyncio", awaited),
            ("token_limiter", "MCP, from a Python client", through_mcp(user)),
            ("pid-step (native)", "Python binding", native),
            ("pid-step (native)", "libswpm, from C", through_c(user)),
        ]
        user.swpm("receipts", "verify")
    print("| Skill | Called through | Median µs | 99th percentile µs | Times as fast as Skillware |")
    print("|---|---|---|---|---|")
    for skill, way, samples in rows:
        median = statistics.median(samples)
        ratio = f"{statistics.median(theirs) / median:.1f}" if skill == "token_limiter" else ""
        print(f"| {skill} | {way} | {median:.0f} | {statistics.quantiles(samples, n=100)[98]:.0f} | {ratio} |")


if __name__ == "__main__":
    main()
