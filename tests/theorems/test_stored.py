"""A shard's record comes back from a checkpoint as it went in."""

import json
from fractions import Fraction as F

import pytest

import oig
from oig.census.hunt import Find
from oig.census.stored import from_stored, to_stored
from oig.measures.instances import Instance
from oig.reals import Real, exp


@pytest.mark.parametrize(
    "value",
    [True, -3, F(4), F(-2, 3), oig.sqrt(2), -oig.sqrt(F(1, 3)), -oig.log(3), exp(-20_000)],
    ids=lambda value: type(value).__name__,
)
def test_numbers_are_stored_exactly(value):
    text = json.dumps(to_stored(Find(value, 1, Instance([], ""), {})))
    found = from_stored(Find, json.loads(text)).value
    assert type(found) is type(value)
    assert vars(found) == vars(value) if isinstance(value, Real) else found == value


@pytest.mark.parametrize(
    "job",
    [
        lambda **more: oig.search(3, maximize="log(size) - ample / 3", **more),
        lambda **more: oig.search(3, claim="size < 9", labels="a,b,c", samples=120, **more),
        lambda **more: oig.verify(["massart", "symmetrization-any"], all_classes=2, **more),
    ],
)
def test_a_checkpoint_changes_no_result(job, tmp_path):
    checkpoint = tmp_path / "c.json"
    assert job(checkpoint=checkpoint) == job()
    assert job(checkpoint=checkpoint) == job()  # now from the file


@pytest.mark.parametrize("shard", [None, {}, {"visited": {"classes": "many", "labelled": 1}}])
def test_a_damaged_shard_is_refused(shard, tmp_path):
    checkpoint = tmp_path / "c.json"
    oig.search(2, checkpoint=checkpoint)
    checkpoint.write_text(json.dumps(json.loads(checkpoint.read_text()) | {"shards": {"0": shard}}))
    with pytest.raises(oig.InputError, match="damaged"):
        oig.search(2, checkpoint=checkpoint)
