import subprocess

import pytest

from lessonnet.matching.shell.effects import only_reads, written_files


@pytest.mark.parametrize(
    "command",
    [
        "cat build.log",
        "gh pr diff 3",
        "lessonnet show lessons/pytest.md",
        "cd src && sed -n '1,20p' a.py",
        "nl -ba a.py | sed -n 5,9p",
        "grep -rn 'No module' . 2>/dev/null | head -5 || true",
        "echo ---; /usr/bin/tail -n 3 log",
        "git -C web --no-pager log -p",
        "bash -lc 'rg error docs'",
        "sudo cat /var/log/syslog",
        "find . -name '*.py' -exec grep -l x {} +",
        "git ls-files | xargs grep -n error",
        'for f in *.md; do echo "$f"; head "$f"; done',
    ],
)
def test_showing_files_is_only_reading(command):
    assert only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        "make 2>&1 | tail",
        "make > log 2>&1; cat log",
        "cat $(make)",
        "gh run view --log-failed",
        "lessonnet sync",
        "cat <(pytest)",
        "cat a.py | python",
        "python -m cat a",
        "echo 'No module named x'",
        "echo 'No module named x' | grep module",
        "cat <<EOF\nNo module named x\nEOF",
        "sed -i s/a/b/ f",
        "git push",
        "git -C log push",
        "find . -exec pytest {} +",
        "ls | xargs pytest",
        "bash -c 'cat \"a'",
        "cat 'a",
        "",
    ],
)
def test_anything_else_is_more_than_reading(command):
    assert not only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat > f <<EOF\nnow = utcnow()\nEOF",
        "cat <<'EOF' > f\n\n    indented $HOME \\$ `x`\n\nEOF\n",
        "cat <<EOF >> f\n\\$HOME a\\\nb \\n é\nEOF",
        "cat <<-EOF >f\n\t\ta\n\tEOF",
        "cat >f <<EOF\nEOF",
        "tee f g <<EOF >/dev/null\na\nEOF",
        "cat <<EOF | tee -a f\na\nEOF",
        "cat <<A >f && cd sub\na\nA\ncat <<B >g\nb\nB",
        "echo a 'b  c' \"d\\\"\" >> 'my file'",
        "echo -ne 'a\\nb' 1> f 2> /dev/null",
        "echo > f a b",
        "true && echo a | env tee f",
        "printf '%s=%s%%\\n' a 1 b > f",
        "cat <<< 'a b' > f",
        "cat <<'EOF' 2>&1 | tee f\na\nEOF",
        "cat <<'EOF' > f\n\\section a\nEOF",
        "cd sub && echo a > f; cd ..; echo b > f",
        "(cd sub; echo a > f); echo b > g",
        "cd sub; bash -c 'echo a > f'",
    ],
)
def test_written_files_are_those_that_bash_writes(command, tmp_path):
    (tmp_path / "sub").mkdir()
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    on_disk = {str(path.relative_to(tmp_path)): path.read_text("utf-8") for path in files}
    assert on_disk
    assert dict(written_files(command)) == on_disk


@pytest.mark.parametrize(
    "command",
    [
        "make > log",
        "cat a > b",
        "make | tee log",
        "echo a | sort > f",
        "echo a >&2",
        "echo a 2> f",
        "echo a > /dev/null",
        "echo 'a > f'",
        "python - <<EOF > out\nprint(1)\nEOF",
        "printf '%5d' 1 > f",
        "echo 'a > f",
    ],
)
def test_text_that_the_command_does_not_spell_out_is_not_listed(command):
    assert written_files(command) == []
