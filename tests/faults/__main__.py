"""A long run: `python -m tests.faults --seed 7 --seconds 600`."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.faults.rig import Rig
from tests.faults.volume import CannotMount, Volume
from tests.support.postgres import ThrowawayPostgres

DATABASES = ("sqlite", "postgres")


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--seconds", default=300, show_default=True, help="At least, for each database.")
@click.option("--workers", default=2, show_default=True)
@click.option("--database", type=click.Choice(DATABASES), multiple=True, default=DATABASES)
def main(seed, seconds, workers, database):
    """Inject faults under concurrent clients. Exit with 1 if an invariant breaks."""
    failed = [name for name in database if not run(name, seed, seconds, workers)]
    sys.exit(1 if failed else 0)


def run(database, seed, seconds, workers):
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="workstead-faults-")), "home")
        try:
            volume = stack.enter_context(Volume(home))
        except CannotMount as reason:
            volume = None
            print(reason)
        postgres = stack.enter_context(ThrowawayPostgres()) if database == "postgres" else None
        rig = Rig(home, seed, postgres=postgres, volume=volume, workers=workers)
        stack.enter_context(rig)
        deadline, rounds = time.monotonic() + seconds, 0
        while time.monotonic() < deadline:
            rig.suffer_each_fault()
            rounds += 1
        violations, traffic = rig.violations(), rig.traffic
    print(
        f"{database}, seed {seed}: {rounds * len(rig.faults)} faults, "
        f"{sum(client.writes for client in traffic.clients)} writes acknowledged, "
        f"503s {dict(traffic.refusals)}, slowest answer {traffic.slowest:.1f} s.",
        violations or "Every invariant holds.",
    )
    return not violations


main()
