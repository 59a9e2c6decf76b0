"""Twenty tenants come and go at random on a sold-out pool. `pytest -s` prints the run's figures."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field

from tests.support.kai import NODE, indexed_job, is_running, kai_cluster, lab, worker
from tests.support.programs import eventually

SEED, ROUNDS, ARRIVALS, DEPARTURES = 12, 10, 12, 5
# Five times these make 20 tenants and 40 GPUs.
GUARANTEES = (0, 1, 3, 4)
NODES, HEADROOM, DEPARTMENT_LIMIT = 10, 4, 22


@dataclass(frozen=True)
class Team:
    name: str
    guaranteed: int
    department: str | None

    @property
    def limit(self):
        return self.guaranteed + HEADROOM


TEAMS = [
    Team(f"team-{index}", GUARANTEES[index % 4], {0: "east", 1: "east", 2: "west"}.get(index // 4))
    for index in range(20)
]


@dataclass
class Run:
    kai: object
    jobs: dict = field(default_factory=lambda: {team: {} for team in TEAMS})
    """Each team's Jobs, and their sizes."""
    running: dict = field(default_factory=lambda: {team: {} for team in TEAMS})
    """Each team's running pods at the last look, and their Jobs."""
    borrowers: set = field(default_factory=set)
    borrowing_departments: set = field(default_factory=set)
    behind: set = field(default_factory=set)
    """Jobs that fit their team's guarantee at the last look, and waited behind an older one that did not."""
    figures: Counter = field(default_factory=Counter)

    def arrive(self, team, size):
        name = f"job-{self.figures['jobs']}"
        job = indexed_job(name, size, worker(cpu=1, memory="4Gi"))
        self.kai.submit(team.name, job)
        self.jobs[team][name] = size
        self.figures.update(jobs=1, pods=size)

    def depart(self, team, name):
        path = self.kai.path(team.name, "jobs", "apis/batch/v1")
        assert self.kai.api.call("DELETE", f"{path}/{name}?propagationPolicy=Background").ok
        del self.jobs[team][name]

    def look(self):
        """Asserts what must always hold. Returns the Jobs that are next in their team, fit its guarantee, and wait."""
        pods = [pod for pod in self.kai.api.get("/api/v1/pods")["items"] if is_running(pod)]
        unmet, behind, departments = [], set(), Counter()
        for team in TEAMS:
            own = [pod["metadata"] for pod in pods if pod["metadata"]["namespace"] == self.kai.namespaces[team.name]]
            now = {metadata["uid"]: metadata["labels"]["job-name"] for metadata in own}
            assert len(now) <= team.limit, team
            evicted = [job for uid, job in self.running[team].items() if uid not in now and job in self.jobs[team]]
            if evicted and team not in self.borrowers:
                # KAI judges a claim from outside by the department's total. The member must then get its GPUs back.
                assert team.department in self.borrowing_departments, (team, evicted)
                self.figures["evicted within a guarantee"] += len(evicted)
            self.running[team] = now
            departments[team.department] += len(now)
            self.figures.update(evicted=len(evicted))
            started = Counter(now.values())
            waiting = {name: size - started[name] for name, size in self.jobs[team].items() if started[name] < size}
            fitting = [name for name, missing in waiting.items() if len(now) + missing <= team.guaranteed]
            # KAI ranks a queue by its oldest waiting job, so a later one may have to wait behind that.
            if fitting and fitting[0] == next(iter(waiting)):
                unmet.append((team.name, fitting[0]))
            elif fitting:
                behind.update(fitting)
        assert max(departments["east"], departments["west"]) <= DEPARTMENT_LIMIT
        self.figures["most running"] = max(self.figures["most running"], len(pods))
        self.figures.update(looks=1)
        self.behind = behind
        return unmet

    def note_borrowers(self):
        """Teams that ask for more than their guarantee, and their departments. No other may lose a pod."""
        self.borrowers = {team for team in TEAMS if sum(self.jobs[team].values()) > team.guaranteed}
        self.borrowing_departments = {team.department for team in self.borrowers} - {None}


def test_nobody_exceeds_a_limit_and_no_guarantee_goes_unmet(real_programs, upstream, tmp_path_factory):
    departments = {
        name: {
            "gpu": {
                "gpu": {
                    "guaranteed": sum(team.guaranteed for team in TEAMS if team.department == name),
                    "limit": DEPARTMENT_LIMIT,
                }
            }
        }
        for name in ("east", "west")
    }
    repo = lab(tmp_path_factory.mktemp("lab"), {"gpu": {"node": NODE, "nodes": NODES}}, departments=departments)
    for team in TEAMS:
        member = {"department": team.department} if team.department else {}
        repo.add(team.name, "namespace", gpu={"gpu": {"guaranteed": team.guaranteed, "limit": team.limit}}, **member)
    chance = random.Random(SEED)
    with kai_cluster(tmp_path_factory.mktemp("kai"), upstream, repo) as kai:
        run, waits = Run(kai), []
        for _ in range(ROUNDS):
            for _ in range(ARRIVALS):
                run.arrive(chance.choice(TEAMS), chance.choice((1, 1, 2, 3)))
            run.note_borrowers()
            present = [(team, name) for team in TEAMS for name in run.jobs[team]]
            for team, name in chance.sample(present, DEPARTURES):
                run.depart(team, name)
            began, settled = time.monotonic(), kai.cycles("gpu") + 5
            # The Job controller waits longer each time before it replaces an evicted pod.
            eventually(lambda settled=settled: not run.look() and kai.cycles("gpu") >= settled, 240)
            run.figures["behind the team's own gang"] += len(run.behind)
            waits.append(round(time.monotonic() - began))
    print(dict(run.figures), "seconds a round:", waits)
    # Otherwise the run proves nothing.
    assert run.figures["most running"] == NODES * NODE["gpus"]
    assert run.figures["evicted"]
