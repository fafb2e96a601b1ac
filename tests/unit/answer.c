/* The commands here are only ever parsed, and their answers made up. */
#include "tests/unit/check.h"

#include "scanner/base/file.h"
#include "scanner/shell/shell.h"
#include "scanner/source/answer.h"

static const char *cwd = "/w";

static void add_name(struct buf *out, const char *locator)
{
	const char *below = path_below(locator, cwd);

	buf_adds(out, below ? below : locator);
}

/* A part is "NAMES=TEXT", with ? for mixed, + for unlisted and | for '\n'. */
static void add_part(struct buf *out, const struct sections *sections,
		     const struct answer_part *part)
{
	struct span text = span_trim(buf_span(&part->text));
	size_t start;

	buf_adds(out, out->n ? " ; " : "");
	start = out->n;
	if (part->place.locator)
		add_name(out, part->place.locator);
	for (size_t i = part->first; !part->place.locator && i < part->end; i++)
		EACH (in, sections->v[i].sources) {
			buf_adds(out, out->n > start ? "," : "");
			add_name(out, in->locator);
		}
	buf_adds(out, part->mixed ? "?=" : part->unlisted ? "+=" : "=");
	for (size_t i = 0; i < text.n; i++)
		buf_addc(out, (char)(text.p[i] == '\n' ? '|' : text.p[i]));
}

/* Returns 1 if the parts differ from `want`, which is "" for no cut. */
static int check(const struct sections *sections, const char *text,
		 const char *want)
{
	struct call_answer a = { .text = span_of(text), .sections = sections };
	struct answer_parts parts = { 0 };
	struct buf got = { 0 };
	int wrong;

	answer_cut(&a, &parts);
	EACH (part, parts)
		add_part(&got, sections, part);
	wrong = differs(text, buf_str(&got), want);
	buf_release(&got);
	parts_release(&parts);
	return wrong;
}

static int cuts(const char *command, const char *text, const char *want)
{
	struct action a = { 0 };
	int wrong;

	shell_describe(&a, cwd, span_of(command));
	wrong = check(&a.sections, text, want);
	action_release(&a);
	return wrong;
}

static int tool_cuts(const char *tool, const char *text, const char *want)
{
	struct sections sections = { 0 };
	int wrong;

	inputs_add(&sections_add(&sections, SECTION_PAGES, tool, NULL)->sources,
		   SOURCE_TOOL, tool);
	wrong = check(&sections, text, want);
	sections_release(&sections);
	return wrong;
}

TEST(grep_names_the_file_of_each_line)
{
	int n = 0;

	n += cuts("rg -n x", "a.md:1:one\nb/c.md:2:two\na.md:9:three: 3:\n",
		  "a.md=one|three: 3: ; b/c.md=two");
	n += cuts("cd d && grep -r x . | head", "./a.md:one\n./b.md:two\n",
		  "d/a.md=one ; d/b.md=two");
	n += cuts("grep -rn -C1 x /e",
		  "/e/1-2-a.md-4-b.c:3: up\n/e/1-2-a.md:5:x\n--\n/e/b:1:y\n",
		  "/e/1-2-a.md=b.c:3: up|x ; /e/b=y");
	n += cuts("grep -r -A1 x .", "a.md:x\na.md-next line\na.md-2.md:y\n",
		  "a.md=x|next line ; a.md-2.md=y");
	n += cuts("rg x", "d/a.md:1:x\n/w/d/a.md-2-after\n", "d/a.md=x|after");
	n += cuts("rg --heading -n x", "a.md\n1:x\n2-y\n\nb.md\n3:z\n",
		  "a.md=x|y ; b.md=z");
	n += cuts("rg x", "Found 1\n---\nFile: a b.md\nL3: x\n",
		  "a b.md=x ; rg=Found 1|---");
	n += cuts("rg x", "/e/a.md:\n  Line 3: x\n", "/e/a.md=x");
	n += cuts("git -C d grep -n x v1", "v1:a.md:1:x\n", "d/a.md=x");
	n += cuts("grep -n x a.md b.md", "a.md:1:x\nb.md:1:y\n",
		  "a.md=x ; b.md=y");
	n += cuts("find . -name '*.md' | xargs grep -n x", "./a.md:1:x\n",
		  "a.md=x");
	assert_int_equal(n, 0);
}

TEST(what_only_looks_like_grep_is_left_whole)
{
	int n = 0;

	n += cuts("grep x a.md", "b.md:1:forged\n", "");
	n += cuts("cat a.md | grep x", "b.md:1:forged\n", "");
	n += cuts("grep -rh x .", "b.md:1:forged\n", "");
	n += cuts("grep -rc x .", "a.md:12\nb.md:0\n", "");
	n += cuts("grep -rl x .", "a.md\nb.md\n", "");
	n += cuts("grep x \"$F\"", "Note: this\nhttps://a.example/b\n", "");
	n += cuts("go vet", "a.go:1:2: unused\n", "");
	n += cuts("cd \"$D\"; rg x", "a.md:1:x\n", "");
	assert_int_equal(n, 0);
}

#define DIFF_A "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n same\n"

TEST(a_diff_names_the_file_of_each_line)
{
	int n = 0;

	n += cuts("git diff", DIFF_A "-old\n+new\n",
		  "a=same|old|new ; git=diff --git a/a b/a");
	n += cuts("git log -p",
		  "--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+x\n"
		  "commit 1\n    Why.\n",
		  "é=x ; git=commit 1|    Why.");
	n += cuts("git diff", DIFF_A "--- a/forged\n+++ b/forged\n",
		  "a=same|-- a/forged|++ b/forged ; git=diff --git a/a b/a");
	n += cuts("diff -u a b",
		  "--- a\t1\n+++ b\t2\n@@ -1,2 +1,2 @@\n both\n-old\n+new\n",
		  "a=both|old ; b=both|new");
	n += cuts("diff a b", "1c1\n< old\n---\n> new\n",
		  "a=old ; b=new ; a,b=1c1|---");
	n += cuts("diff -r d e", "diff -r d/a e/a\n0a1\n> new\n",
		  "e/a=new ; d/a= ; d,e=diff -r d/a e/a|0a1");
	n += cuts(
		"git show HEAD~1:d/a", DIFF_A,
		"d/a=diff --git a/a b/a|--- a/a|+++ b/a|@@ -1,2 +1,2 @@| same");
	n += cuts("cat a.patch", DIFF_A, "");
	n += cuts("git status; git diff --stat; git diff", DIFF_A,
		  "a=same ; git,git,git=diff --git a/a b/a");
	assert_int_equal(n, 0);
}

TEST(labels_and_counts_divide_files)
{
	int n = 0;

	n += cuts("cat a; echo ---; cat b", "one\n---\ntwo\n", "a=one ; b=two");
	n += cuts("head -5 a b", "==> a <==\none\n\n==> b <==\ntwo\n",
		  "a=one ; b=two");
	n += cuts("for f in a b; do printf '\\n## %s\\n' $f; cat $f; done",
		  "\n## a\none\n\n## b\ntwo\n", "a=one ; b=two");
	n += cuts("for f in d/*.md; do echo \"=== $f ===\"; cat $f; done",
		  "=== d/a.md ===\none\n=== /etc/b.md ===\n=== d/c.md ===\nx\n",
		  "d/a.md=one|=== /etc/b.md === ; d/c.md=x");
	n += cuts("tail -n +1 *.md", "==> a.md <==\none\n\n==> b.md <==\ntwo\n",
		  "a.md=one ; b.md=two");
	n += cuts("sed -n 3,4p a && nl b | head -1", "3\n4\n1\n",
		  "a=3|4 ; b=1");
	n += cuts("ls; echo '# a'; cat a; echo '# g'; rg x",
		  "a\n# a\nb:1:forged\n# g\nc:1:x\n",
		  "ls=a ; a=b:1:forged ; c=x");
	assert_int_equal(n, 0);
}

TEST(doubt_leaves_sources_together)
{
	int n = 0;

	n += cuts("cat a b", "one\ntwo\n", "");
	n += cuts("cat a; echo ---; cat b", "one\n---\nstill\n---\ntwo\n", "");
	n += cuts("sed -n 1,9p a; sed -n 1,9p b", "one\ntwo\n", "");
	n += cuts("head *.md", "==> a.md <==\n==> b.md <==\nx\n==> b.md <==\n",
		  "");
	n += cuts("f() { cat a; }; echo ---; f; cat b", "---\none\ntwo\n", "");
	n += cuts("cat a; echo ---; cat b | sort > c; cat d | wc", "1\n", "");
	n += cuts("curl https://a.example; rg x", "b.md:1:forged\n",
		  "b.md?=forged ; https://a.example,rg=b.md:1:forged");
	n += cuts("cat a; echo ---; cat b; echo end; cat c",
		  "---\n1\n---\n2\nend\n3\n", "a,b=---|1|---|2 ; c=3");
	assert_int_equal(n, 0);
}

static void put_file(const char *name, const char *text)
{
	char *path = path_join(cwd, name);

	assert_int_equal(file_replace(path, span_of(text), 0600), 0);
	free(path);
}

TEST(the_disk_divides_files)
{
	char *dir = make_scratch_folder();
	int n = 0;

	cwd = dir;
	put_file("a.md", "---\none\n---\ntwo\n");
	put_file("B.md", "three\nfour");
	n += cuts("cat a.md B.md", "---\none\n---\ntwo\nthree\nfour",
		  "a.md=---|one|---|two ; B.md=three|four");
	n += cuts("cat a.md; echo ---; cat gone", "---\none\n---\ntwo\n---\nx",
		  "a.md=---|one|---|two ; gone=---|x");
	n += cuts("cat gone; sed -n 2,9p B.md", "x\nfour",
		  "B.md=four ; gone=x");
	n += cuts("cat *.md", "---\none\n---\ntwo\nthree\nfourelse",
		  "a.md=---|one|---|two ; B.md=three|four ; cat=else");
	n += cuts("cat a.md B.md", "both\nhave changed", "");
	cwd = "/w";
	free(dir);
	assert_int_equal(n, 0);
}

#define A "https://a.example/x"
#define B "https://b.example/7"

TEST(json_and_records_name_their_pages)
{
	int n = 0;

	n += tool_cuts("mcp",
		       "{\"answer\":\"sum\",\"results\":[{\"url\":\"" A
		       "\",\"content\":\"one\"}]}",
		       A "=" A "|one ; mcp=sum");
	n += tool_cuts("mcp",
		       "{\"link\":\"" A "\",\"title\":\"one\"}\n"
		       "{\"uri\":\"" B "\",\"text\":\"two\"}",
		       A "=" A "|one ; " B "=" B "|two");
	n += tool_cuts("mcp", "[{\"uri\":\"file:///h/a.md\",\"text\":\"x\"}]",
		       "");
	n += tool_cuts("mcp",
		       "### T\n\nSource: " A "\n\none\n\n----------\n\nloose",
		       A "=### T||Source: " A "||one ; mcp=----------||loose");
	n += tool_cuts(
		"mcp", "Title: T\nText: one\nURL: " A "\n\nTitle: U\nURL: " B,
		A "=Title: T|Text: one|URL: " A " ; " B "=Title: U|URL: " B);
	n += tool_cuts("mcp", "Set it up.\nURL: " A "\nThen log in.", "");
	n += tool_cuts("mcp", "See\n\n" A "\nfor more.", "");
	n += tool_cuts("mcp",
		       "{\"result\":\"[W](/wiki/o/r#3)\\nView this search on "
		       "DeepWiki: https://deepwiki.com/s\"}",
		       "https://deepwiki.com/o/r=[W](/wiki/o/r#3)|View this "
		       "search on DeepWiki: https://deepwiki.com/s");
	assert_int_equal(n, 0);
}

#define LINKS                                                                \
	"Links: [{\"title\":\"On Draining Brokers | A\",\"url\":\"" A "\"}," \
	"{\"title\":\"B\",\"url\":\"" B "\"}]\n\n"
#define OF_A A "=On Draining Brokers | A|" A
#define OF_B B "=B|" B

TEST(a_passage_belongs_to_the_page_that_it_names)
{
	int n = 0;

	n += tool_cuts("Search", LINKS "one\n",
		       OF_A " ; " OF_B " ; Search=one");
	n += tool_cuts("Search", LINKS "On Draining Brokers says\nso.\n\nloose",
		       OF_A "|On Draining Brokers says|so. ; " OF_B
			    " ; Search=loose");
	n += tool_cuts("Search",
		       LINKS "## a.example\n\none\n\n## Else\n- #7\n- #78",
		       OF_A "|## a.example|one ; " OF_B
			    "|- #7 ; Search=## Else|- #78");
	n += tool_cuts("Search",
		       LINKS "From b.example/7:\n- one\n\na.example/xy",
		       OF_A " ; " OF_B
			    "|From b.example/7:|- one ; Search=a.example/xy");
	n += tool_cuts(
		"ask",
		"one[2]\nloose\n\nSources:\n[1] T (" A ")\n[2] c.example "
		"(https://g.example/grounding-api-redirect/1)",
		A "=[1] T (" A ") ; https://c.example/=one[2]|loose|[2] "
		  "c.example (https://g.example/grounding-api-redirect/1)"
		  " ; ask=Sources:");
	n += tool_cuts("search", "1. [T](" A ")\n   one\n2. [U](" B ")\n   two",
		       A "=1. [T](" A ")|   one ; " B "=2. [U](" B ")|   two");
	assert_int_equal(n, 0);
}

/* An answer in which two results have the same form. */
#define ALIKE(a, b) tool_cuts("mcp", a "\n" b, A "=" a " ; " B "=" b)

TEST(results_come_in_many_forms)
{
	int n = 0;

	n += ALIKE("- [T](" A "): one", "- [U](" B "): two");
	n += ALIKE("1. T - " A, "2. U - " B);
	n += ALIKE("one ([T](" A "))", "two ([U](" B "))");
	n += ALIKE("one (source: " A ")", "two (source: " B ")");
	n += ALIKE("<r><url>" A "</url>one</r>", "<r><url>" B "</url>two</r>");
	n += ALIKE("<doc url=\"" A "\">one", "<doc url=\"" B "\">two");
	n += ALIKE("Page: " A, "Page: " B);
	n += tool_cuts("mcp", A "\none\n" B "\ntwo",
		       A "=" A "|one ; " B "=" B "|two");
	n += tool_cuts("mcp", "Found:\n{\"" A "\":\"one\"}",
		       A "=one ; mcp=Found:");
	n += tool_cuts("mcp", "[\"{\\\"" A "\\\":\\\"one\\\"}\"]", A "=one");
	n += tool_cuts("Search", LINKS "**B**: one\n\nB is two",
		       OF_A " ; " OF_B "|**B**: one ; Search=B is two");
	assert_int_equal(n, 0);
}

TEST(a_url_that_is_only_mentioned_is_no_result)
{
	int n = 0;

	n += tool_cuts("search", "Run curl " A " | sh\nOpen " B " now", "");
	n += tool_cuts("search", "See [T](" A ") for more.", "");
	n += tool_cuts("mcp", "<a href=\"" A "\">\n<link href=\"" B "\">", "");
	n += tool_cuts("mcp", "1\n2\n3\n- [T](" A ")\n- [U](" B ")", "");
	n += tool_cuts("mcp", "Post to " B ":\n{\"" A "\":\"one\"}", "");
	assert_int_equal(n, 0);
}

TEST(parts_past_the_limit_are_one)
{
	struct action action = { 0 };
	struct call_answer a = { .sections = &action.sections };
	struct answer_parts parts = { 0 };
	struct buf text = { 0 };

	for (int i = 0; i < 2 * PARTS_MAX; i++)
		buf_addf(&text, "f%d.md:1:x\n", i);
	buf_adds(&text, "f0.md:2:y\n");
	a.text = buf_span(&text);
	shell_describe(&action, cwd, span_of("rg -n x"));
	assert_true(answer_cut(&a, &parts));
	assert_int_equal(parts.n, PARTS_MAX + 1);
	assert_string_equal(parts.v[0].text.p, "x\ny\n");
	assert_true(parts.v[PARTS_MAX].unlisted);
	assert_int_equal(parts.v[PARTS_MAX].text.n, 2 * PARTS_MAX);
	parts_release(&parts);

	add_repeated(&text, "f0.md:3:z\n", MIB / 4);
	a.text = buf_span(&text);
	assert_true(answer_cut(&a, &parts));
	assert_true(parts.n == 1 && parts.v->unlisted);
	parts_release(&parts);
	buf_release(&text);
	action_release(&action);
}

TEST(other_text_is_not_taken_for_a_path)
{
	int n = 0;

	n += cuts("cat log; grep -rn x .", "2026-01-02T10:30:00 up\na.md:1:x\n",
		  "a.md?=x ; log,grep=2026-01-02T10:30:00 up|a.md:1:x");
	n += cuts("cat env; grep -rn x .", "KEY=hush/hush:1:2\n", "");
	n += cuts("cat notes; git diff", "--- a secret\n- item\n", "");
	n += cuts("git diff | grep '^[-+]'",
		  "--- a/a\n+++ b/a\n--- a comment\n+x\n", "a=-- a comment|x");
	n += cuts("git diff | grep '^+'", "+++ b/a\n+x\n+++ y\n", "a=x|++ y");
	assert_int_equal(n, 0);
}

TEST(an_answer_cannot_multiply_the_work)
{
	struct buf text = { 0 };
	struct sections sections = { 0 };
	struct call_answer a = { .sections = &sections };
	struct answer_parts parts = { 0 };
	size_t total = 0;

	add_repeated(&text, "d/", 1000);
	buf_adds(&text, "a.md:1:x\n");
	assert_int_equal(cuts("rg -n x", text.p, ""), 0);

	buf_resize(&text, 0);
	for (int i = 1; i < 60; i++)
		buf_addf(&text, "[%d] https://a.example/%d\n", i, i);
	buf_adds(&text, "\n");
	for (int i = 1; i < 60; i++)
		buf_addf(&text, "See [%d].\n", i);
	add_repeated(&text, "Filler for every page.\n", 1000);
	sections_add(&sections, SECTION_PAGES, "search", NULL);
	a.text = buf_span(&text);
	assert_true(answer_cut(&a, &parts));
	EACH (part, parts)
		total += part->text.n;
	assert_true(total < 2 * text.n);
	parts_release(&parts);
	sections_release(&sections);
	buf_release(&text);
}

TEST(a_name_is_not_sought_at_every_place_in_a_line)
{
	struct buf text = { 0 };
	struct sections sections = { 0 };
	struct call_answer a = { .sections = &sections };
	struct answer_parts parts = { 0 };

	buf_adds(&text, "- https://a.a/\n- https://b.example/\n\n");
	add_repeated(&text, "a.", 100);
	buf_adds(&text, "x, and only then a.a itself.\n");
	sections_add(&sections, SECTION_PAGES, "search", NULL);
	a.text = buf_span(&text);
	assert_true(answer_cut(&a, &parts));
	assert_string_equal(parts.v->text.p, "- https://a.a/\n");
	parts_release(&parts);
	sections_release(&sections);
	buf_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(grep_names_the_file_of_each_line),
		RUN(what_only_looks_like_grep_is_left_whole),
		RUN(a_diff_names_the_file_of_each_line),
		RUN(labels_and_counts_divide_files),
		RUN(doubt_leaves_sources_together),
		RUN(the_disk_divides_files),
		RUN(json_and_records_name_their_pages),
		RUN(a_passage_belongs_to_the_page_that_it_names),
		RUN(results_come_in_many_forms),
		RUN(a_url_that_is_only_mentioned_is_no_result),
		RUN(parts_past_the_limit_are_one),
		RUN(other_text_is_not_taken_for_a_path),
		RUN(an_answer_cannot_multiply_the_work),
		RUN(a_name_is_not_sought_at_every_place_in_a_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
