"""The benchmark compares like with like."""

from tests.support.programs import run
from tests.support.repo import sublet
from tools.bench import fleets, rivals
from tools.bench.__main__ import KAPITAN, TUNED


def test_kapitan_is_given_the_same_objects_to_write_even_where_tenants_of_one_shape_differ(tmp_path, monkeypatch):
    fleet, ours, theirs = fleets.members(15, 15), tmp_path / "sublet", tmp_path / "kapitan"
    fleets.create(ours, fleet)
    assert sublet("compile", "--root", ours).code == 0
    rivals.create(ours, fleet, theirs, tmp_path / "helm")
    assert len(list(theirs.glob("tenant/*.json"))) > len(fleets.SHAPES)
    monkeypatch.chdir(theirs)
    run(KAPITAN, "compile", *TUNED)
    written = rivals.objects(file.read_text() for file in theirs.glob("compiled/**/*.yaml"))
    assert written == rivals.objects(text for each in fleet for text in rivals.tenant_files(ours, each).values())
