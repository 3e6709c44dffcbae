"""Every family gives the ids in fixtures/expected, and those files are what the oracles give."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import FIXTURE_MODELS, FIXTURES, ROOT
from expected_ids import EXPECTED, FAMILIES, derived_files, family_lines, model_lines, read_lines

import spfast

pytestmark = pytest.mark.filterwarnings("ignore::spfast.SpfastWarning")

STALE = "run `make expected`"


def family_names():
    with pytest.raises(spfast.Error, match="choose one of") as raised:
        spfast.Tokenizer.from_file(FIXTURE_MODELS[0], family="none")
    return str(raised.value).split("choose one of ")[1].split(", ")


def test_every_family_has_expected_ids_and_is_documented():
    names = sorted(family_names())
    assert sorted(FAMILIES) == names
    assert sorted(path.stem for path in EXPECTED.glob("families/*")) == names, STALE
    page = (ROOT / "docs/families.md").read_text("utf-8")
    assert [name for name in names if f"| `{name}` |" not in page] == []


def test_the_c_tests_know_every_fixture():
    listed = re.findall(r'"(fixtures/\w+\.model)"', (ROOT / "tests/unit/check.h").read_text())
    assert sorted(ROOT / path for path in listed) == FIXTURE_MODELS


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_and_its_conversion_give_the_expected_ids(family, tmp_path):
    checked = 0
    for number, (keyword, *fields) in enumerate(read_lines(EXPECTED / f"families/{family}.txt")):
        if keyword == "folder":
            folder = Path(tmp_path, f"{number}-{fields[0]}")
            folder.mkdir()
        elif keyword == "copy":
            shutil.copyfile(ROOT / fields[1], folder / fields[0])
        elif keyword == "write":
            (folder / fields[0]).write_text(fields[1], "utf-8")
        elif keyword == "load":
            source = spfast.Tokenizer.from_file(folder, target=fields[0] == "target")
            assert source.describe()["family"] == family
            source.save(tmp_path / str(number))
            converted = spfast.Tokenizer.from_file(tmp_path / str(number))
        else:
            key = {"input": "input_ids", "pair": "input_ids", "types": "token_type_ids"}[keyword]
            *texts, ids = fields
            expected = list(map(int, ids.split()))
            assert source(*texts)[key] == expected, (folder.name, texts)
            assert converted(*texts)[key] == expected, (folder.name, texts)
            checked += 1
    assert checked


def test_the_ids_of_a_model_are_fresh(fixture_model):
    committed = (EXPECTED / f"models/{fixture_model.stem}.txt").read_text()
    assert committed == "".join(model_lines(fixture_model)), STALE


@pytest.mark.parametrize("family", FAMILIES)
def test_the_ids_of_a_family_are_fresh(family, oracle_in):
    committed = (EXPECTED / f"families/{family}.txt").read_text()
    assert committed == "".join(family_lines(family, oracle_in)), STALE


def test_the_derived_files_are_fresh():
    for name, contents in derived_files().items():
        assert (FIXTURES / name).read_bytes() == contents, STALE
