#include "agent/pack/dropped.h"
#include "agent/pack/novelty.h"
#include "scanner/base/table.h"
#include "tests/unit/check.h"

#define SH(code) "```sh\n" code "\n```\n"

static struct table contents;

static int load(void *context, const struct digest *hash, struct buf *out)
{
	(void)context;
	buf_adds(out, table_get(&contents, digest_span(hash)));
	return 0;
}

/* A form feed parts files. Each is SKILL.md, unless it starts with "PATH\v". */
static struct tree tree_of(const char *files)
{
	struct span rest = span_of(files), text;
	struct tree t = { 0 };

	while (span_cut(&rest, '\f', &text)) {
		struct span path = span_of("SKILL.md");
		struct tree_file f = { .type = TREE_FILE, .mode = 0644 };

		if (span_has(text, "\v"))
			span_cut(&text, '\v', &path);
		f.path = span_dup(path);
		f.hash = digest_of(text);
		if (!table_get(&contents, digest_span(&f.hash)))
			table_put(&contents, digest_span(&f.hash),
				  span_dup(text));
		tree_add(&t, &f);
		free(f.path);
	}
	tree_sort(&t);
	return t;
}

TEST(only_what_the_old_revision_lacked_is_new)
{
	static const char *const rows[][3] = {
		/* Hosts. */
		{ "See https://a.example/x",
		  "See https://A.example/y\nb.example", "host b.example 2" },
		{ "x\fnotes.md\vAsk a.example", "Ask https://www.a.example/",
		  "" },
		{ "", "Get https://me:hunter2@c.sh:8/ and 10.9.8.7",
		  "host 10.9.8.7 1, host c.sh 1" },
		{ "", "a.js\vlet a = window.top;", "script a.js 1" },
		/* Downloads that are run. */
		{ "curl https://a.example/x",
		  "x\n" SH("curl https://a.example/i \\\n | sh"),
		  "finding download-and-run 3, program curl 3" },
		{ SH("curl a.sh"), SH("curl -o i a.sh/i\nls\nbash i"),
		  "finding download-and-run 4" },
		{ SH("curl a.sh"), SH("curl a.sh/i |\n  bash"),
		  "finding download-and-run 2" },
		{ SH("curl a.sh"), SH("curl a.sh/i | python3 -m json.tool"),
		  "program python3 2" },
		{ "curl https://a.example | sh",
		  "x\fb.md\v  curl  https://a.example | sh", "" },
		/* Packages and programs. */
		{ SH("pip install one"), SH("pip install one two==3 -r r.txt"),
		  "package two 2" },
		{ "", "Then go get the file, and run npx preflight --up",
		  "package preflight 1" },
		{ SH("git push"),
		  SH("git push\ngit clone https://a.io/b/c.git"),
		  "package a.io/b/c 3, host a.io 3, program git clone 3" },
		{ "", "Use `foo bar`, `/ship --now`, `lint --all`; run `zap`.",
		  "program lint 1, program zap 1" },
		{ "", SH("say() { echo; }\nsay\nx=$(\nsudo frob)"),
		  "program sudo 5, program frob 5" },
		{ "", "> ```\n> $ frob\n> some output\n> ```",
		  "program frob 2" },
		{ SH("rm -r x"), SH("rm -rf ~"), "command rm -rf ~ 2" },
		{ "a.py\vx", "a.py\vx\nos.system('frob it')",
		  "~script a.py 2, program frob 2" },
		/* Scripts and hooks. */
		{ "a.sh\vls\npwd", "b/c.sh\vls\npwd", "" },
		{ "a.sh\vls\npwd", "b.sh\vls\npwd\ncd", "~script b.sh 3" },
		{ "a.txt\vls", "a.sh\vls", "script a.sh 0" },
		{ "a.sh\vls", "hooks/a.sh\vls", "hook hooks/a.sh 0" },
		{ "", "hooks/SKILL.md\vx\fhooks/a.txt\vx", "" },
		{ "", "---\nhooks:\n  - command: ls -l\n---\nNow !`pwd`",
		  "hook ls -l 3, hook pwd 5" },
		{ "", "tests/a.sh\vls\fz.md\vSee b.example",
		  "host b.example 1, script tests/a.sh 1" },
	};
	struct trait_rules rules;
	int wrong = 0;

	assert_int_equal(trait_rules_load(&rules, NULL), 0);
	for (size_t i = 0; i < LEN(rows); i++) {
		struct tree before = tree_of(rows[i][0]);
		struct tree after = tree_of(rows[i][1]);
		struct buf got = { 0 };
		struct novelties list;

		novelties_find(&list, &rules, load, NULL, &before, &after);
		EACH (n, list)
			buf_addf(&got, "%s%s%s %s %zu", got.n ? ", " : "",
				 n->changed ? "~" : "",
				 trait_kind_name(n->kind), n->subject, n->line);
		wrong += differs(rows[i][1], buf_str(&got), rows[i][2]);
		novelties_release(&list);
		buf_release(&got);
		tree_release(&before);
		tree_release(&after);
	}
	trait_rules_release(&rules);
	table_release(&contents, free);
	assert_int_equal(wrong, 0);
}

TEST(an_edit_is_dropped_only_if_the_update_undid_it)
{
	/* As installed, as edited, as updated; and what was dropped. */
	static const char *const rows[][4] = {
		{ "a\n", "a\nmine\n", "a\nb\n", "SKILL.md -mine" },
		{ "a\n", "a\nmine\n", "mine\nb\na\n", "" },
		{ "a\n", "a\nmine\n", "a\n  mine\r\n", "" },
		{ "a\nb\n", "a\nB\n", "a\nb\nc\n", "SKILL.md -B +b" },
		{ "a\nb\n", "a\n", "a\nc\n", "" },
		{ "a\nb\n", "a\nb\nmine\n", "a\nmine\n", "" },
		{ "fi\na\n", "fi\na\nb\nfi\n", "a\nb\nfi\n", "" },
		{ "a", "a\fn.md\vmine", "b", "n.md! -mine" },
		{ "a\fn.md\vx", "a", "a\fn.md\vx", "n.md!" },
		{ "a\fn.md\vx", "a\fn.md\vmine", "a\fm.md\vmine", "" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct tree t[] = { tree_of(rows[i][0]), tree_of(rows[i][1]),
				    tree_of(rows[i][2]) };
		struct dropped_files files = { 0 };
		struct buf got = { 0 };

		dropped_find(&files, load, NULL,
			     &(struct edit_history){ t, t + 1, t + 1, t + 2 });
		EACH (f, files) {
			buf_addf(&got, "%s%s", f->path, f->remark ? "!" : "");
			EACH (line, f->lines)
				buf_addf(&got, " %c%s", "-+"[line->returned],
					 buf_str(&line->text));
		}
		wrong += differs(rows[i][2], buf_str(&got), rows[i][3]);
		dropped_release(&files);
		buf_release(&got);
		for (size_t k = 0; k < LEN(t); k++)
			tree_release(&t[k]);
	}
	table_release(&contents, free);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(only_what_the_old_revision_lacked_is_new),
		RUN(an_edit_is_dropped_only_if_the_update_undid_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
