"""Output appears complete or not at all, and never takes the place of something unasked."""

import os
import resource
import signal
import stat
import subprocess
import time

import pytest
from cli_support import MODEL, command, failure, id_lines, output, prose

IDS = b"310 311 312\n" * 5000
WRITERS = {
    "convert": ["convert", MODEL, "-o", "out.json"],
    "encode": ["encode", MODEL, "-o", "out.json"],
    "index": ["encode", MODEL, "--format", "u32", "-o", "out.json"],
    "decode": ["decode", MODEL, "-o", "out.json"],
}


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def old_folder(tmp_path):
    (tmp_path / "out.json").write_bytes(b"old")
    return tmp_path


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


@pytest.mark.parametrize("name", WRITERS)
def test_overwriting_needs_force(name, old_folder):
    assert "--force" in failure(*WRITERS[name], stdin=IDS, cwd=old_folder)
    assert contents(old_folder) == {"out.json": b"old"}
    output(*WRITERS[name], "--force", stdin=IDS, cwd=old_folder)
    assert len(contents(old_folder)["out.json"]) > 2000 and len(contents(old_folder)) == 1 + (name == "index")


def test_an_old_index_is_protected_too(tmp_path):
    (tmp_path / "out.json.idx").write_bytes(b"old")
    assert 'out.json.idx" exists' in failure(*WRITERS["index"], cwd=tmp_path)
    assert contents(tmp_path) == {"out.json.idx": b"old"}


@pytest.mark.parametrize(
    "arguments", [*WRITERS.values(), ["convert", MODEL, "-o", "folder"]], ids=[*WRITERS, "folder"]
)
def test_full_disk_leaves_old_files(arguments, old_folder):
    assert "too large" in failure(*arguments, "--force", stdin=IDS, cwd=old_folder, preexec_fn=small_disk)
    assert contents(old_folder) == {"out.json": b"old"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["convert", "encode", "decode", "inspect"])
def test_full_standard_output_is_a_failure(name):
    with open("/dev/full", "wb") as full:
        assert "No space" in failure(name, MODEL, *["-o", "-"] * (name == "convert"), stdin=IDS, stdout=full)


def test_bad_input_leaves_old_files(old_folder):
    rows = b'{"text": "a"}\n' * 50_000 + b"{"
    failure(*WRITERS["index"], "--jsonl", "text", "--force", stdin=rows, cwd=old_folder)
    assert contents(old_folder) == {"out.json": b"old"}


def start_writing(folder, *options):
    """A run that has written some ids and waits for more input."""
    process = subprocess.Popen(
        command(*WRITERS["index"], *options),
        stdin=subprocess.PIPE,
        cwd=folder,
        preexec_fn=lambda: [
            signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    process.stdin.write(IDS)
    process.stdin.flush()
    deadline = time.monotonic() + 60
    while not any(path.stat().st_size > 1000 for path in folder.glob("*.part")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_interrupt_leaves_old_files(number, old_folder):
    with start_writing(old_folder, "--force") as process:
        process.send_signal(number)
        assert process.wait(60) == -number
    assert contents(old_folder) == {"out.json": b"old"}


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with start_writing(tmp_path) as process:
        (tmp_path / "out.json").write_bytes(b"other")
    assert process.returncode == 1 and contents(tmp_path) == {"out.json": b"other"}


def test_closed_pipe_ends_the_run_quietly(tmp_path):
    (tmp_path / "in").write_text((prose(100) + "\n") * 20_000, "utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("encode", MODEL, tmp_path / "in"), **pipes) as process:
        assert process.stdout.readline() == id_lines([prose(100)])
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", -signal.SIGPIPE)


@pytest.mark.parametrize("name", WRITERS)
def test_a_device_is_written_in_place(name, tmp_path):
    os.mkfifo(tmp_path / "out.json")
    with subprocess.Popen(["wc", "-c", "out.json"], stdout=subprocess.PIPE, cwd=tmp_path) as reader:
        try:
            output(*WRITERS[name], stdin=IDS, cwd=tmp_path)
            assert int(reader.communicate(timeout=60)[0].split()[0]) > 2000
        finally:
            reader.kill()
    assert stat.S_ISFIFO((tmp_path / "out.json").stat().st_mode) and len(contents(tmp_path)) == 1


@pytest.mark.parametrize("name", WRITERS)
def test_links_and_permissions_survive(name, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/file").write_bytes(b"old")
    (tmp_path / "store/file").chmod(0o600)
    (tmp_path / "store/link").symlink_to("file")
    (tmp_path / "out.json").symlink_to("store/link")
    output(*WRITERS[name], "--force", stdin=IDS, cwd=tmp_path)
    assert (tmp_path / "out.json").is_symlink() and (tmp_path / "store/link").is_symlink()
    written = (tmp_path / "store/file").stat()
    assert stat.S_IMODE(written.st_mode) == 0o600 and written.st_size > 2000


@pytest.mark.parametrize("name", WRITERS)
def test_a_link_to_an_absent_file_is_written_through(name, tmp_path):
    (tmp_path / "out.json").symlink_to(tmp_path / "target")
    output(*WRITERS[name], stdin=IDS, cwd=tmp_path)
    assert (tmp_path / "out.json").is_symlink() and (tmp_path / "target").stat().st_size > 2000


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "out.json").symlink_to("out.json")
    assert "symbolic links" in failure(*WRITERS["convert"], "--force", cwd=tmp_path)


def test_a_file_can_be_replaced_by_its_own_ids(old_folder):
    output("encode", MODEL, "out.json", "-o", "out.json", "--force", cwd=old_folder)
    assert contents(old_folder) == {"out.json": id_lines(["old"])}


def test_a_folder_keeps_its_other_files_and_its_permissions(old_folder):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (old_folder / name).touch(0o600)
    output("convert", MODEL, "-o", f"{old_folder}/", "--force")
    assert contents(old_folder)["out.json"] == b"old" and len(contents(old_folder)) == 3
    for path in old_folder.glob("tokenizer*"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600 and path.stat().st_size > 0


@pytest.mark.parametrize("lost", ["out.json", "out.json.idx"])
def test_ids_and_index_are_replaced_together(lost, old_folder):
    (old_folder / "out.json.idx").write_bytes(b"old")
    with start_writing(old_folder, "--force") as process:
        (old_folder / f"{lost}.0.part").unlink()
    assert process.returncode == 1 and contents(old_folder) == {"out.json": b"old", "out.json.idx": b"old"}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("force", [[], ["--force"]], ids=str)
def test_standard_output_by_its_path(name, force, old_folder):
    arguments = WRITERS[name][:-1]
    expected = output(*arguments, "-", stdin=IDS)
    assert output(*arguments, "/dev/stdout", *force, stdin=IDS) == expected
    with open(old_folder / "out.json", "ab") as file:
        output(*arguments, "/dev/stdout", *force, stdin=IDS, stdout=file)
        output(*arguments, f"/dev/fd/{file.fileno()}", *force, stdin=IDS, pass_fds=[file.fileno()])
    assert contents(old_folder) == {"out.json": b"old" + 2 * expected}


def test_warnings_stay_out_of_the_output_when_standard_error_is_closed(tmp_path):
    output(*WRITERS["encode"], stdin=b"caf\xe9 noir\n", cwd=tmp_path, preexec_fn=lambda: os.close(2))
    assert contents(tmp_path) == {"out.json": id_lines([b"caf\xe9 noir"])}


@pytest.mark.parametrize(("stream", "message"), [(0, "read standard input"), (1, "write standard output")])
def test_a_closed_stream_is_a_failure(stream, message):
    assert message in failure("encode", MODEL, stdin=b"a\n", preexec_fn=lambda: os.close(stream))


@pytest.mark.parametrize("name", ["encode", "decode"])
@pytest.mark.parametrize("files", [["first", "log"], ["-"]], ids=str)
def test_appending_to_an_input_is_refused(name, files, tmp_path):
    for file_name in ("first", "log"):
        (tmp_path / file_name).write_bytes(b"310\n")
    with open(tmp_path / "log", "rb") as source, open(tmp_path / "log", "ab") as log:
        streams = {"stdin": source, "stdout": log, "stderr": subprocess.PIPE}
        done = subprocess.run(command(name, MODEL, *files), cwd=tmp_path, preexec_fn=small_disk, **streams)
    assert done.returncode == 1 and b"is also the output" in done.stderr
    assert contents(tmp_path)["log"] == b"310\n"


def test_unwritable_output_is_named(tmp_path):
    assert 'absent/out": No such file' in failure("encode", MODEL, "-o", tmp_path / "absent/out")
    assert "folder" in failure("encode", MODEL, "-o", tmp_path, "--force")
