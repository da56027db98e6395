import io
import runpy
import subprocess
import sys


def test_reads_an_amount():
    ended = subprocess.run([sys.executable, "till.py"], input="100\n", capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "Pay 120\n")


def test_through_a_shell():
    assert subprocess.getoutput("echo 10 | python3 till.py") == "Pay 12"


def test_takes_no_arguments():
    assert subprocess.call([sys.executable, "till.py", "--help"]) == 3


def test_in_this_process(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("50\n"))
    monkeypatch.setattr("sys.argv", ["till.py"])
    runpy.run_path("till.py", run_name="__main__")
    assert capsys.readouterr().out == "Pay 60\n"
