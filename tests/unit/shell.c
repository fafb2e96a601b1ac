/* The commands here are only ever parsed. */
#include "tests/unit/check.h"

#include "scanner/shell/shell.h"
#include "scanner/text/url.h"

static void add_input(struct buf *out, char before, const struct input *in)
{
	char *url = in->kind == SOURCE_WEB ? url_redact(in->locator) : NULL;

	buf_addf(out, "%c%s:%s", before, source_kind_name(in->kind),
		 url ? url : in->locator);
	free(url);
}

/*
 * Compares `want` with the command's sources and then its targets. After a
 * target, ! means that its content is replaced, " that it is literal, and <
 * leads each source that goes into it. Returns 1 if they differ.
 */
static int describes(const char *command, const char *want)
{
	static const char *const scopes[] = { "named", "tree", "path" };
	struct action a = { 0 };
	struct buf got = { 0 };
	int wrong;

	shell_describe(&a, "/w", span_of(command));
	EACH (in, a.sources)
		add_input(&got, ' ', in);
	EACH (t, a.targets) {
		buf_addf(&got, " %s:%s%s%s", scopes[t->scope], t->path,
			 t->replaces ? "!" : "", t->literal ? "\"" : "");
		EACH (in, t->from)
			add_input(&got, '<', in);
	}
	wrong = differs(command, span_skip(buf_span(&got), 1).p, want);
	buf_release(&got);
	action_release(&a);
	return wrong;
}

static void check_rows(const char *const rows[][2], size_t n)
{
	int wrong = 0;

	for (size_t i = 0; i < n; i++)
		wrong += describes(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

TEST(pages_are_web_sources)
{
	static const char *const rows[][2] = {
		{ "curl -fsSL https://a.io/x", "web:https://a.io/x" },
		{ "curl -s 'https://a.io/x?p=2&q=3' 2>&1 | head -50",
		  "web:https://a.io/x?p=2&q=3" },
		{ "curl -s a.io/x | sed 's/<[^>]*>//g' | tr -s ' ' | grep -v "
		  "'^$'",
		  "web:http://a.io/x" },
		{ "curl -s https://a.io | jq -e '.a.b'", "web:https://a.io" },
		{ "curl -s https://a.io | python3 -c 'import sys; print(1)'",
		  "web:https://a.io" },
		{ "curl --proto '=https' --tlsv1.2 --new-flag https://a.io",
		  "web:https://a.io" },
		{ "curl --url https://a.io -e https://b.io",
		  "web:https://a.io" },
		{ "timeout -s KILL 5 sudo -u x env A=1 /bin/curl \\\n "
		  "https://a.io",
		  "web:https://a.io" },
		{ "B=https://a.io; curl \"$B/$PAGE/x\"",
		  "web:https://a.io/*/x" },
		{ "C='curl -s'; $C https://a.io", "web:https://a.io" },
		{ "curl \"$URL\"", "tool:curl" },
		{ "curl file:///etc/a", "file:/etc/a" },
		{ "wget -qO- https://a.io", "web:https://a.io" },
		{ "lynx -dump -width 80 https://a.io", "web:https://a.io" },
		{ "curl https://a.io >/dev/null 2>&1", "" },
		{ "curl https://a.io >/dev/stderr", "web:https://a.io" },
	};

	check_rows(rows, LEN(rows));
}

TEST(pages_are_followed_into_files)
{
	static const char *const rows[][2] = {
		{ "curl -s https://a.io >> S.md",
		  "path:/w/S.md<web:https://a.io" },
		{ "curl -sSLo S.md https://a.io",
		  "path:/w/S.md!<web:https://a.io" },
		{ "curl -o a https://a.io -o b https://b.io https://c.io",
		  "web:https://c.io path:/w/a!<web:https://a.io "
		  "path:/w/b!<web:https://b.io" },
		{ "curl -O --output-dir d 'https://a.io/f?x=a/b'",
		  "path:/w/d/f!<web:https://a.io/f?x=a/b" },
		{ "wget -nv -P d https://a.io/f",
		  "path:/w/d/f!<web:https://a.io/f" },
		{ "curl https://a.io | tee -a f | wc -l",
		  "tool:wc path:/w/f<web:https://a.io" },
		{ "{ echo '# T'; curl https://a.io; } > f",
		  "path:/w/f!<web:https://a.io" },
		{ "x=$(curl https://a.io); printf '%s' \"$x\" >> f",
		  "path:/w/f<web:https://a.io" },
		{ "x=$(curl -o f https://a.io)",
		  "path:/w/f!<web:https://a.io" },
		{ "cat >f <<E\na $(curl https://a.io)\nE",
		  "path:/w/f!<web:https://a.io" },
	};

	check_rows(rows, LEN(rows));
}

TEST(files_are_file_sources)
{
	static const char *const rows[][2] = {
		{ "cat a ~/b \"c d\" - </e",
		  "file:/w/a file:/h/b file:/w/c d file:/e" },
		{ "sed -n '1,200p' a; nl -ba b | sed -n 1,9p",
		  "file:/w/a file:/w/b" },
		{ "head -n 5 a && tail -20 b || sort -f c",
		  "file:/w/a file:/w/b file:/w/c" },
		{ "ls -la; echo ---; cat a", "file:/w/a" },
		{ "time -p tail +3 a", "file:/w/a" },
		{ "ls | grep x", "tool:ls" },
		{ "grep -n -A3 x a.md", "file:/w/a.md" },
		{ "grep -q x a.md && cat b", "file:/w/b" },
		{ "rg -n x src", "tool:rg" },
		{ "cat */S.md", "tool:cat" },
		{ "cat \"$1\" \"$@\"", "tool:cat" },
		{ "cat list | xargs cat", "tool:xargs" },
		{ "diff -u <(curl https://a.io) b",
		  "web:https://a.io file:/w/b" },
		{ "yq eval '.a' b; perl -ne 'print' c", "file:/w/b file:/w/c" },
		{ "F='a b'; cat $F \"$F\"", "file:/w/a file:/w/b file:/w/a b" },
		{ "cat a # cat b", "file:/w/a" },
		{ "pdftotext -layout a.pdf -", "file:/w/a.pdf" },
	};

	check_rows(rows, LEN(rows));
}

TEST(folders_and_variables_are_followed)
{
	static const char *const rows[][2] = {
		{ "cd d && cat a; cd /e; cat b; cd -; cat c",
		  "file:/w/d/a file:/e/b file:/w/d/c" },
		{ "(cd d; cat a); cat b \"$PWD/c\"",
		  "file:/w/d/a file:/w/b file:/w/c" },
		{ "pushd d >/dev/null; cat a; popd; cat b",
		  "file:/w/d/a file:/w/b" },
		{ "cd \"$X\" && cat a", "tool:cat" },
		{ "cd; cat \"$(pwd)/a\"", "file:/h/a" },
		{ "export D=\"$HOME/s\"; cat \"${D}/a\"", "file:/h/s/a" },
		{ "cat \"${CODEX_HOME:-${HOME}/.codex}/a\"",
		  "file:/h/.codex/a" },
		{ "x=$(cat a); cd d; echo \"$x\"", "file:/w/a" },
		{ "bash -c 'x=$(cat a)'; echo done $x >/dev/null", "" },
	};

	check_rows(rows, LEN(rows));
}

TEST(scripts_and_groups_are_read)
{
	static const char *const rows[][2] = {
		{ "/bin/bash -lc 'cd d && cat a'; cat b",
		  "file:/w/d/a file:/w/b" },
		{ "bash -euo pipefail -c \"cat a\" >f",
		  "path:/w/f!<file:/w/a" },
		{ "bash -c $'cat a\\ncat b'", "file:/w/a file:/w/b" },
		{ "bash <<'E'\ncat a\nE", "file:/w/a" },
		{ "eval 'cat a'", "file:/w/a" },
		{ "for f in a b; do cat $f; done >> o",
		  "path:/w/o<file:/w/a<file:/w/b" },
		{ "for f in a b\ndo cat $f >$f.md\ndone",
		  "path:/w/a.md!<file:/w/a path:/w/b.md!<file:/w/b" },
		{ "for ((i = 0; i > 3; i++)); do cat a; done", "file:/w/a" },
		{ "while read -r l; do echo \"$l\"; done <a >o",
		  "path:/w/o!<file:/w/a" },
		{ "if [[ -f a && $x > b ]]; then cat a; else cat b; fi",
		  "file:/w/a file:/w/b" },
		{ "case $x in a | b) cat a ;; (c) cat c ;; esac; cat d",
		  "file:/w/a file:/w/c file:/w/d" },
		{ "f() { cat a; }; function g { cat b; }",
		  "file:/w/a file:/w/b" },
	};

	check_rows(rows, LEN(rows));
}

TEST(documents_are_the_models_own_words)
{
	static const char *const rows[][2] = {
		{ "cat > f <<'EOF'\n$(cat a) `b`\nEOF\ncat c",
		  "file:/w/c path:/w/f!\"" },
		{ "cat <<-EOF >>f\n\tx\n\tEOF\ncat c",
		  "file:/w/c path:/w/f\"" },
		{ "cat >f <<'EOF'\n  EOF\ncat a\nEOF", "path:/w/f!\"" },
		{ "cat <<A \\\n >a; cat <<B >b # don't\nx\nA\ny\nB\ncat c",
		  "file:/w/c path:/w/a!\" path:/w/b!\"" },
		{ "tee f <<E >/dev/null\nx\nE", "path:/w/f!\"" },
		{ "echo \"$(cat <<'E'\nit's ) \"\nE\n)\" >f; cat c",
		  "file:/w/c path:/w/f!\"" },
		{ "x=$(cat <<E\ntext\nE); cat c", "file:/w/c" },
		{ "printf 'a\\n' 2>e 1>f; echo b &>>g",
		  "path:/w/f!\" path:/w/g\"" },
	};

	check_rows(rows, LEN(rows));
}

TEST(edits_are_targets)
{
	static const char *const rows[][2] = {
		{ "sed -i 's/a/b/' f; sed -i.before -e s/a/b/ g",
		  "path:/w/f path:/w/g" },
		{ "sed -i '' 's/a/b/' f", "path:/w/f" },
		{ "sed -i s/a/b/ d/*.md", "tree:/w/d" },
		{ "perl -0pi -e 's/a/b/' f", "path:/w/f" },
		{ "awk -i inplace 1 f; sort -o g h",
		  "path:/w/f path:/w/g!<file:/w/h" },
		{ "cp a d/", "tree:/w/d/a!<file:/w/a" },
		{ "mv a b",
		  "tree:/w/b/a!<file:/w/a tree:/w/b!<file:/w/a tree:/w/a" },
		{ "ln -s /a d/", "tree:/w/d/a!<file:/a" },
		{ "rm -rf a; chmod +x b; touch c",
		  "tree:/w/a tree:/w/b tree:/w/c" },
		{ "tar xzf a.tgz -C d; tar -czf b.tgz e",
		  "tool:tar tree:/w/d<file:/w/a.tgz" },
		{ "git -C d checkout -- f; git stash list",
		  "tool:git tree:/w/d" },
		{ "git clone --depth 1 https://a.io/r d",
		  "tool:git tree:/w/d!<web:https://a.io/r" },
		{ "git show HEAD:f > f", "path:/w/f!<tool:git" },
		{ "python3 - <<'E'\nopen('skills/a/SKILL.md', 'w')\nE",
		  "tool:python3 named:/w/skills/a/SKILL.md" },
		{ "find d/e -name x -delete", "tool:find named:/w/d/e" },
	};

	check_rows(rows, LEN(rows));
}

TEST(copies_come_from_their_sources)
{
	static const char *const rows[][2] = {
		{ "git clone -b x https://a.io/r.git",
		  "tool:git tree:/w/r!<web:https://a.io/r.git" },
		{ "git clone git@a.io:o/r.git",
		  "tool:git tree:/w/r!<web:ssh://a.io/o/r.git" },
		{ "git -C d clone /src/r/",
		  "tool:git tree:/w/d/r!<file:/src/r" },
		{ "git submodule add https://a.io/r d",
		  "tool:git tree:/w/d!<web:https://a.io/r" },
		{ "git pull https://a.io/r main",
		  "tool:git tree:/w<web:https://a.io/r" },
		{ "git pull -X theirs -s ort --deepen 2 -Sos https://a.io/r "
		  "main",
		  "tool:git tree:/w<web:https://a.io/r" },
		{ "git clone -s /src/r d", "tool:git tree:/w/d!<file:/src/r" },
		{ "git --namespace n -C a -C b switch -C topic",
		  "tool:git tree:/w/a/b" },
		{ "git worktree add -B topic --lock --reason r d main",
		  "tool:git tree:/w/d!<file:/w" },
		{ "git worktree list", "tool:git" },
		{ "gh repo clone o/r -- --depth 1",
		  "tool:gh tree:/w/r!<web:https://github.com/o/r" },
		{ "npx degit o/r#v2 d",
		  "tool:npx tree:/w/d<web:https://github.com/o/r" },
		{ "cp -r a/* d/", "tree:/w/d<file:/w/a tree:/w/d<file:/w/a" },
		{ "rsync -a me@a.io:/s/x d", "tree:/w/d/x!<web:ssh://a.io/s/x "
					     "tree:/w/d!<web:ssh://a.io/s/x" },
		{ "unzip -oq a.zip -d d; unzip -l b.zip",
		  "tool:unzip tree:/w/d<file:/w/a.zip" },
		{ "wget -qO- https://a.io/t | tar -xzf - -C d",
		  "tool:tar tree:/w/d<web:https://a.io/t" },
		{ "tar cf x.tar extra; tar -tf x.tar x", "tool:tar" },
	};

	check_rows(rows, LEN(rows));
}

TEST(installers_name_what_they_install)
{
	static const char *const rows[][2] = {
		{ "npx -y skills add o/r@x -a codex -s a b",
		  "tool:npx tree:/<web:https://github.com/o/r" },
		{ "pnpm dlx skills add ./kit", "tool:pnpm tree:/<file:/w/kit" },
		{ "npx skills update x", "tool:npx tree:/<tool:npx" },
		{ "npx skills add --list x", "tool:npx named:/w/skills" },
		{ "gh skill install o/r x --dir d",
		  "tool:gh tree:/w/d<web:https://github.com/o/r" },
		{ "gemini skills install https://github.com/o/r",
		  "tool:gemini tree:/<web:https://github.com/o/r" },
		{ "claude plugin install kit@market",
		  "tool:claude tree:/<tool:claude" },
		{ "copilot plugin install o/r",
		  "tool:copilot tree:/<web:https://github.com/o/r" },
		{ "copilot plugin install kit@market",
		  "tool:copilot tree:/<tool:copilot" },
		{ "qwen extensions install https://github.com/o/r",
		  "tool:qwen tree:/<web:https://github.com/o/r" },
		{ "openclaw skills install @o/kit",
		  "tool:openclaw tree:/<tool:openclaw" },
		{ "openclaw skills install git:o/r@main",
		  "tool:openclaw tree:/<web:https://github.com/o/r" },
		{ "hermes skills install official/a/b",
		  "tool:hermes tree:/<tool:hermes" },
		{ "python3 s/install-skill-from-github.py --repo o/r --path "
		  "a/b c/d",
		  "tool:python3 tree:/<web:https://github.com/o/r" },
		{ "pi install git:github.com/o/r@v1",
		  "tool:pi tree:/<web:https://github.com/o/r" },
		{ "pi install npm:@o/p@1",
		  "tool:pi tree:/<web:https://www.npmjs.com/package/@o/p" },
		{ "npm i p@1",
		  "tool:npm "
		  "tree:/w/node_modules/p!<web:https://www.npmjs.com/package/p "
		  "tree:/<web:https://www.npmjs.com/package/p" },
		{ "npm i -g github:o/r",
		  "tool:npm tree:/<web:https://github.com/o/r" },
		{ "npm install; npm test; npx jest", "tool:npm tool:npx" },
		{ "python -m pip install --target d 'p[x]>=1'",
		  "tool:python tree:/w/d<web:https://pypi.org/project/p" },
		{ "uv pip install git+https://a.io/r",
		  "tool:uv tree:/<web:https://a.io/r" },
		{ "uvx p init",
		  "tool:uvx tree:/<web:https://pypi.org/project/p" },
		{ "curl https://a.io/i | sh",
		  "web:https://a.io/i tree:/<web:https://a.io/i" },
		{ "bash -c \"$(curl https://a.io/i)\"",
		  "web:https://a.io/i tree:/<web:https://a.io/i" },
		{ "./install.sh", "tool:install.sh tree:/<file:/w/install.sh" },
	};

	check_rows(rows, LEN(rows));
}

TEST(patches_name_their_files)
{
	static const char *const rows[][2] = {
		{ "apply_patch <<'E'\n*** Add File: a\n+++ x\n*** Update File: "
		  "b\n*** Move to: c\nE",
		  "path:/w/a!\" path:/w/b\" path:/w/c\"" },
		{ "cat <<'E' | apply_patch\n*** Delete File: a\nE",
		  "path:/w/a\"" },
		{ "apply_patch '*** Begin Patch\n*** Add File: a\n+x'",
		  "path:/w/a!\"" },
		{ "patch -p1 <<E\n--- a/f\n+++ b/f\n--- a/g\n+++ /dev/null\nE",
		  "path:/w/f\" path:/w/g\" tree:/w" },
	};

	check_rows(rows, LEN(rows));
}

TEST(no_argument_becomes_a_locator)
{
	static const char *const commands[] = {
		"curl -u ann:hunter2.x a.io",
		"curl -sH 'Authorization: hunter2.x' \"$U\"",
		"curl --proxy-user hunter2.x \"$U\"",
		"curl --pass hunter2.x a.io",
		"curl --new-option hunter2.x \"$U\"",
		"curl -d https://hunter2.io \"$U\"",
		"curl https://ann:hunter2@a.io/?token=hunter2",
		"wget --ftp-password hunter2.x a.io",
		"wget -e hunter2.x a.io",
		"TOKEN=hunter2; curl https://a.io/$TOKEN/x",
		"curl \"https://a.io/${API_KEY:-hunter2}\"",
		"sshpass -p hunter2 ssh a",
		"mysql -phunter2",
		"env X=a/hunter2 Y=hunter2",
		"env -S hunter2 a",
		"sudo --prompt hunter2 a",
		"sudo -p hunter2 a",
		"exec -a hunter2 a",
		"export hunter2; local -r hunter2",
		"a=(hunter2 b); declare -a c=(\nhunter2\n); d+=(hunter2)",
		"a[0]=x/hunter2; b+=x/hunter2",
		"case $a in b) ;; hunter2) ;; c | hunter2) ;; esac",
		"echo $(case $a in b) ;; hunter2) ;; esac)",
		"[[ -n $a && hunter2 == $b || ( hunter2 ) ]]",
		"echo $((hunter2 + 1)); ((hunter2 > 1))",
		"ls !(hunter2)",
		"select a in hunter2; do :; done",
		"X='a --token b/hunter2'; $X; \"$X\"",
		"hunter2Zq8Xv3Kp9Lm4Tw7",
		"cat >f <<E\n  E\nhunter2\nE",
		"cat <<E | sed '\nE\n'\nhunter2\nE",
		"grep --include x.md hunter2.x a.md",
		"grep -d skip hunter2.x a.md",
		"rg --max-depth 2 hunter2.x a.md",
		"rg -r x hunter2.x a.md",
		"sed -l 5 s/hunter2/x/ a",
		"sed --line-length 5 s/hunter2/x/ a",
		"jq -e .hunter2 a",
		"jq --arg t hunter2 .hunter2 a",
		"jq -n '$ARGS' --args hunter2",
		"yq e .hunter2 a",
		"awk -v a=hunter2 1 b=hunter2 c",
		"diff -I hunter2 --label hunter2 a b",
		"less -p hunter2 a",
		"pdftotext -upw hunter2 a.pdf -",
		"perl -e 1 hunter2",
		"npm i --otp hunter2 --//a.io/:_authToken=hunter2 a",
		"pip install -i https://ann:hunter2@a.io --password hunter2 a",
		"npx skills add --token hunter2/x a/b",
		"git clone -c http.extraHeader=hunter2 ann:hunter2@a.io:r",
		"rsync --password-file hunter2 ann:hunter2@a:b c",
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(commands); i++) {
		struct action a = { 0 };
		struct buf stored = { 0 };

		shell_describe(&a, "/w", span_of(commands[i]));
		EACH (in, a.sources)
			add_input(&stored, ' ', in);
		EACH (t, a.targets)
			EACH (in, t->from)
				add_input(&stored, ' ', in);
		if (span_has(buf_span(&stored), "hunter2"))
			wrong += differs(commands[i], stored.p, "no secret");
		buf_release(&stored);
		action_release(&a);
	}
	assert_int_equal(wrong, 0);
}

TEST(the_models_words_are_kept_unquoted)
{
	struct action a = { 0 };

	shell_describe(
		&a, NULL,
		span_of("printf 'one\\ntwo' \"it's\" <<E\n\\$3 \"x\"\nE"));
	assert_non_null(strstr(buf_str(&a.text), "one\ntwo"));
	assert_non_null(strstr(buf_str(&a.text), "it's"));
	assert_non_null(strstr(buf_str(&a.text), "$3 \"x\""));
	action_release(&a);
}

TEST(a_quoted_word_comes_back_whole)
{
	for (int round = 0; round < 500; round++) {
		struct buf path = { 0 }, command = { 0 };
		struct action a = { 0 };

		buf_adds(&path, "/x");
		add_random(&path, "a '\"\\$`()|;&<>#\n", pick(12));
		buf_adds(&command, "cat ");
		shell_quote(&command, buf_span(&path));
		shell_describe(&a, NULL, buf_span(&command));
		assert_int_equal(a.sources.n, 1);
		EACH (in, a.sources)
			assert_string_equal(in->locator, path.p);
		action_release(&a);
		buf_release(&path);
		buf_release(&command);
	}
}

static void check_bounded(struct span command)
{
	struct action a = { 0 };

	shell_describe(&a, "/w", command);
	assert_in_range(a.text.n, 0, 4 * MIB + 64 * command.n);
	EACH (t, a.targets)
		assert_int_equal(t->path[0], '/');
	EACH (in, a.sources)
		assert_true(in->kind != SOURCE_FILE || in->locator[0] == '/');
	action_release(&a);
}

TEST(token_soup_is_survived)
{
	static const char soup[] =
		" , , ,\n,;,;;,|,&&,(,),((,)),{ , },$(,`,',\",\\,$',${,},:-,$a,"
		"a=,a=(,<<E,<<-,<<<,\nE\n,<,>,>>,2>&1,<(,#,for a in , do , "
		"done ,"
		"if , fi ,case , esac ,while ,[[ , ]] ,function ,cd ,popd ,cat "
		","
		"curl ,wget ,-o,-O,--url,--,-,-i,sed ,jq --arg ,cp ,-t,tee "
		",git ,"
		"bash -c ,eval ,env ,timeout ,apply_patch "
		",http://a/,/,~,*,x.md,"
		"\001,\002,\377";
	VEC(struct span) pieces = { 0 };
	struct span rest = span_of(soup), piece;

	PUSH(pieces, BYTES("\0"));
	while (span_cut(&rest, ',', &piece))
		PUSH(pieces, piece);
	for (int round = 0; round < 4000; round++) {
		struct buf command = { 0 };
		char *exact;

		for (size_t n = 1 + pick(40); n; n--)
			buf_add(&command, pieces.v[pick(pieces.n)]);
		/* With no NUL after it, so that ASan sees any overrun. */
		exact = xmalloc(command.n);
		memcpy(exact, buf_str(&command), command.n);
		check_bounded((struct span){ exact, command.n });
		free(exact);
		buf_release(&command);
	}
	free(pieces.v);
}

/* This would not end if the work grew much faster than the command. */
TEST(repetition_and_nesting_are_bounded)
{
	static const char *const units[] = {
		"(",
		"( ",
		"$(",
		"\"$(",
		"${a:-",
		"{ ",
		"$(<<E)\n",
		"$(<<E) ",
		"<<E ",
		"a=$a$a$a;",
		"echo $a ",
		"cd a;",
		"|cat",
		"sudo ",
		"case a in a)",
		"bash <<E\n",
		"for a in 1 2 3; do echo $a; ",
	};

	for (size_t i = 0; i < LEN(units); i++) {
		struct buf command = { 0 };

		buf_adds(&command, "a=");
		add_repeated(&command, "x", 4000);
		buf_adds(&command, "; cat $a;");
		add_repeated(&command, units[i], 10000);
		check_bounded(buf_span(&command));
		buf_release(&command);
	}
}

TEST(what_follows_deep_loops_is_still_read)
{
	struct buf command = { 0 };

	add_repeated(&command, "for a in 1 2 3 4 5 6 7 8; do ", 12);
	buf_adds(&command, "true");
	add_repeated(&command, "; done", 12);
	buf_adds(&command, "; cat a");
	assert_false(describes(command.p, "file:/w/a"));
	buf_release(&command);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(pages_are_web_sources),
		RUN(pages_are_followed_into_files),
		RUN(files_are_file_sources),
		RUN(folders_and_variables_are_followed),
		RUN(scripts_and_groups_are_read),
		RUN(documents_are_the_models_own_words),
		RUN(edits_are_targets),
		RUN(copies_come_from_their_sources),
		RUN(installers_name_what_they_install),
		RUN(patches_name_their_files),
		RUN(no_argument_becomes_a_locator),
		RUN(the_models_words_are_kept_unquoted),
		RUN(a_quoted_word_comes_back_whole),
		RUN(token_soup_is_survived),
		RUN(repetition_and_nesting_are_bounded),
		RUN(what_follows_deep_loops_is_still_read),
	};

	setenv("HOME", "/h", 1);
	unsetenv("CODEX_HOME");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
