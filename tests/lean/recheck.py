"""`make lean`: a real Lean accepts oig's proofs and rejects false ones.

If all goes well, it records the digest of the text that it checked, which `make test` compares.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import oig

CHECKED = Path(__file__).with_name("checked.sha256")
STANDARD_AXIOMS = "'optimal_error' depends on axioms: [propext, Classical.choice, Quot.sound]\n"
NO_LEAN = """\
make lean needs Lean 4, and found no {lean}. To get it (3.7 GB):
    micromamba create -y -p ~/lean -c conda-forge lean4
    make lean LEAN=~/lean/bin/lean
or see https://lean-lang.org/install"""

AWKWARD_NAMES = [
    '"] #eval 1 --',
    "back\\slash\\",
    "a\n#eval 2\r\nb",
    "-/ #eval 3 /-",
    "a\u202eb\u2066\x00\x1b\x7f\u2028c",
    "é{α}😀\U000e0001",
]


def graphs():
    """The graphs to prove, by name."""
    three = oig.HypothesisClass(["00", "01", "10", "11", "22"])
    partial = oig.HypothesisClass(["0*", "*1"])
    words = oig.HypothesisClass(
        [['a"b'] * 6, ["c\\-/"] + ['a"b'] * 5, ["c\\-/"] * 6], points=AWKWARD_NAMES
    )
    return {
        "warmuth": oig.realizable_graph(oig.load("warmuth"), "x1,x2,x3"),
        "thresholds": oig.agnostic_graph(oig.load("thresholds:3")),
        "repeats": oig.realizable_graph(oig.load("rows:000,011"), "x1:2,x2"),
        "agnostic-repeats": oig.agnostic_graph(oig.load("thresholds:3"), "x1:3,x3:2"),
        "three-labels": oig.realizable_graph(oig.load("rising:3,3")),
        "three-labels-repeats": oig.agnostic_graph(three, "x1:2,x2:2"),
        "one-label": oig.agnostic_graph(oig.HypothesisClass([["a", "a"]])),
        "partial": oig.realizable_graph(oig.HypothesisClass(["00", "01", "1*"])),
        "negative": oig.agnostic_graph(partial),
        "names": oig.realizable_graph(words),
        "intervals-16": oig.realizable_graph(oig.load("intervals:16")),
        "intervals-8-agnostic": oig.agnostic_graph(oig.load("intervals:8")),
    }


# Each makes the theorem of one proof false: the change, the proof, the old text and the new.
FORGERIES = [
    ("a higher value", "warmuth", "Rat := 3 / 7", "Rat := 3001 / 7000"),
    ("a lower value", "warmuth", "Rat := 3 / 7", "Rat := 2999 / 7000"),
    ("a hypothesis more", "thresholds", "hypotheses := [", "hypotheses := [[1, 0, 1],"),
    ("a changed hypothesis", "repeats", "    [0, 1, 1]]", "    [1, 1, 1]]"),
    ("a changed sample", "repeats", "sample := [0, 0, 1]", "sample := [0, 1, 1]"),
    ("a changed setting", "thresholds", "agnostic := true", "agnostic := false"),
]


def digest():
    """Of the text that every proof shares."""
    names = ("Definitions.lean", "Soundness.lean")
    text = "".join(files("oig.lean").joinpath(name).read_text("utf-8") for name in names)
    return hashlib.sha256(text.encode()).hexdigest()


def run(lean, path):
    done = subprocess.run([lean, path], capture_output=True, encoding="utf-8", check=False)
    return done.returncode, done.stdout + done.stderr


def require_accepted(lean, path):
    start = time.perf_counter()
    status, printed = run(lean, path)
    if status != 0 or printed != STANDARD_AXIOMS:
        sys.exit(f"{path.name} was not accepted on the standard axioms alone:\n{printed}")
    print(f"accepted  {path.stem} ({time.perf_counter() - start:.0f} s)", flush=True)


def require_rejected(lean, path, change, old, new):
    text = path.read_text("utf-8")
    if text.count(old) != 1:
        sys.exit(f"{path.name} does not hold {old!r} exactly once")
    forged = path.with_name("forged.lean")
    forged.write_text(text.replace(old, new), "utf-8")
    status, printed = run(lean, forged)
    errors = [line for line in printed.splitlines() if ": error" in line]
    is_refuted = errors and all("`decide`" in line for line in errors)  # and no syntax error
    if status == 0 or not is_refuted:
        sys.exit(f"{path.name} with {change} was not rejected by the computation:\n{printed}")
    print(f"rejected  {path.stem}, with {change}", flush=True)


def main(command):
    lean = shutil.which(Path(command).expanduser())
    if lean is None:
        sys.exit(NO_LEAN.format(lean=command))
    subprocess.run([lean, "--version"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, graph in graphs().items():
            path = Path(folder, f"{name}.lean")
            oig.write_certificate(path, graph, oig.orient(graph, fractional=True))
            require_accepted(lean, path)
            for change, proof, old, new in FORGERIES:
                if proof == name:
                    require_rejected(lean, path, change, old, new)
    CHECKED.write_text(f"{digest()}\n")


if __name__ == "__main__":
    main(sys.argv[1])
