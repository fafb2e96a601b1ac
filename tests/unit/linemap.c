#include "tests/unit/check.h"

#include "scanner/base/table.h"
#include "scanner/tree/linemap_diff.h"

#define A "Drain the staging queue before every deploy\n"
#define B "Rotate signing certificates each quarter\n"
#define C "Page the database owner when replication lags\n"

static struct hasher hasher;
static struct table blobs;
static struct version_files versions[8];
static size_t latest;
static unsigned limits; /* that the latest commit() reached */

static int set_up(void **state)
{
	struct digest key = { { 1 } };

	(void)state;
	hasher_init(&hasher, &key);
	return 0;
}

static void forget(void)
{
	for (; latest; latest--)
		version_files_release(&versions[latest]);
	table_release(&blobs, free);
}

static int tear_down(void **state)
{
	(void)state;
	forget();
	hasher_release(&hasher);
	return 0;
}

static void load(void *context, const struct digest *hash, struct buf *out)
{
	(void)context;
	buf_resize(out, 0);
	buf_adds(out, table_get(&blobs, digest_span(hash)));
}

/* Files are given as "name:content|name:content". `earlier` may be 0. */
static void commit(const char *files, size_t earlier)
{
	struct linemap_diff c = { .hasher = &hasher,
				  .load = load,
				  .before = &versions[latest],
				  .earlier =
					  earlier ? &versions[earlier] : NULL };
	struct version_files *after = &versions[++latest];
	struct span rest = span_of(files), text, name;

	*after = (struct version_files){ .version = (int64_t)latest };
	while (span_cut(&rest, '|', &text) && span_cut(&text, ':', &name)) {
		struct tree_file f = { .path = span_dup(name),
				       .type = TREE_FILE,
				       .hash = digest_of(text),
				       .written = 7 };

		if (!table_get(&blobs, digest_span(&f.hash)))
			table_put(&blobs, digest_span(&f.hash), span_dup(text));
		PUSH(after->tree, f);
	}
	tree_sort(&after->tree);
	linemap_diff(&c, after);
	limits = c.limits;
	free(c.changes.v);
}

/* For each file: when it was written, then runs of COUNT:VERSION:FILE:LINE. */
static void expect_map(const char *want)
{
	struct buf got = { 0 };

	linemap_encode(&versions[latest].map, &got);
	assert_string_equal(buf_str(&got), want);
	buf_release(&got);
}

static void expect_change(const char *before, const char *after,
			  const char *want)
{
	forget();
	commit(before, 0);
	commit(after, 0);
	expect_map(want);
}

TEST(lines_point_to_where_they_were_first_written)
{
	expect_change("a:" A, "a:" B A, "7 +1 =1:1:0:1\n");
	commit("a:" C B A, 0);
	expect_map("7 +1 =1:2:0:1 =1:1:0:1\n");
	commit("0:x|a:" C B A, 0);
	expect_map("7 +1\n0 =1:3:0:1 =1:2:0:1 =1:1:0:1\n");
}

TEST(moved_lines_are_kept)
{
	expect_change("a:" A B C, "a:" C A B, "7 =1:1:0:3 =2:1:0:1\n");
	expect_change("a:" A B "|b:" C, "a:" A "|b:" C B,
		      "7 =1:1:0:1\n7 =1:1:1:1 =1:1:0:2\n");
}

TEST(a_renamed_file_is_kept)
{
	expect_change("a:" A B, "b:" A B, "7 =2:1:0:1\n");
	expect_change("a:" A B, "b:" A C B, "7 =1:1:0:1 +1 =1:1:0:2\n");
}

TEST(line_ends_indents_and_a_byte_order_mark_change_nothing)
{
	expect_change("a:one\ntwo\nthree",
		      "a:\xef\xbb\xbfone\r\n\ttwo\r\nthree\r\n",
		      "7 =3:1:0:1\n");
}

TEST(an_edited_line_inherits_and_a_rewritten_one_does_not)
{
	expect_change("a:" A B,
		      "a:Drain the canary queue before every deploy\n" B,
		      "7 ~1:1:0:1 =1:1:0:2\n");
	expect_change("a:" A,
		      "a:Drain the staging queue\nbefore every deploy\n",
		      "7 ~1:1:0:1 ~1:1:0:1\n");
	expect_change("a:" A, "a:Deploy only when the build is green\n",
		      "7 +1\n");
}

#define ROW(name, port) \
	"- The " name " service listens on local port " port "\n"

TEST(a_shared_template_passes_nothing_on)
{
	const char *before = "a:" ROW("billing", "81") ROW("search", "82");

	expect_change(before, "a:" ROW("billing", "81") ROW("mailer", "93"),
		      "7 =1:1:0:1 +1\n");
	expect_change(before, "a:" ROW("mailer", "93"), "7 +1\n");
	expect_change(before, "a:" ROW("billing", "81") ROW("search", "93"),
		      "7 =1:1:0:1 ~1:1:0:2\n");
	expect_change(before, "a:" ROW("search", "93"), "7 ~1:1:0:2\n");
}

TEST(lines_that_come_back_bring_their_origins)
{
	expect_change("a:" A B, "", "");
	commit("a:" A "Rotate signing certificates each month\n" C, 1);
	expect_map("7 ~2:1:0:1 +1\n");
}

TEST(a_shuffle_across_files_loses_no_line)
{
	for (int round = 0; round < 100; round++) {
		struct buf before = { 0 }, after = { 0 };
		size_t order[20] = { 0 }, cut = pick(LEN(order));

		buf_adds(&before, "a:");
		buf_adds(&after, "a:");
		for (size_t i = 0; i < LEN(order); i++) {
			size_t j = pick(i + 1);

			order[i] = order[j];
			order[j] = i;
			buf_addf(&before, "step %zu\n", i);
		}
		for (size_t i = 0; i < LEN(order); i++)
			buf_addf(&after, "%sstep %zu\n", i == cut ? "|b:" : "",
				 order[i]);
		forget();
		commit(before.p, 0);
		commit(after.p, 0);
		for (size_t i = 0; i < LEN(order); i++) {
			struct line_id at = { 2, i >= cut,
					      i >= cut ? i - cut : i };

			at = linemap_first_written(&versions[2].map, at);
			assert_int_equal(at.version, 1);
			assert_int_equal(at.line, order[i]);
		}
		buf_release(&before);
		buf_release(&after);
	}
}

/* Commits one file of numbered lines, each between these two texts. */
static void commit_lines(const char *before, const char *after, int count)
{
	struct buf text = { 0 };

	buf_adds(&text, "a:");
	for (int line = 0; line < count; line++)
		buf_addf(&text, "%sstep %d of the long march%s\n", before, line,
			 after);
	commit(buf_str(&text), 0);
	buf_release(&text);
}

TEST(megabytes_of_moved_lines_are_all_kept)
{
	forget();
	commit_lines("", "", 150000);
	assert_int_equal(limits, 0);
	commit_lines("\t", "\r", 150000);
	expect_map("7 =150000:1:0:1\n");
	assert_int_equal(limits, 0);
}

TEST(more_edits_than_can_be_compared_are_a_limit)
{
	forget();
	commit_lines("", "", 100);
	commit_lines("", " north", 100);
	assert_int_equal(limits, 0);
	commit_lines("", " north", 50000);
	assert_int_equal(limits, 0);
	commit_lines("", " south", 50000);
	assert_int_equal(limits, LIMIT_CHANGED_LINES);
}

TEST(a_crowded_line_map_loses_its_shortest_runs_in_its_worst_file)
{
	struct linemap *m = &versions[1].map;

	forget();
	latest = 1;
	PUSH(*m, (struct file_map){ 0 });
	PUSH(*m, (struct file_map){ 0 });
	for (size_t i = 0; i < 100; i++)
		file_map_add(&m->v[i >= 4], LINE_KEPT, i == 10 ? 50 : 1,
			     (struct line_id){ 1, 0, 100 * i });
	assert_false(linemap_thin(m, 100));
	assert_true(linemap_thin(m, 40));
	assert_int_equal(m->v[0].n, 4);
	assert_in_range(m->v[1].n, 20, 36);
	assert_int_equal(file_map_lines(&m->v[1]), 145);
	assert_int_equal(linemap_line(m, 1, 0).change, LINE_NEW);
	assert_int_equal(linemap_line(m, 1, 7).from.line, 1001);
}

TEST(a_line_map_survives_encoding)
{
	struct linemap m = { 0 }, back;
	struct line_run want[200];
	struct buf bytes = { 0 };

	PUSH(m, (struct file_map){ 0 });
	PUSH(m, (struct file_map){ .written = 5 });
	for (size_t i = 0; i < LEN(want); i++) {
		want[i].change = (enum line_change) "+=~"[pick(3)];
		want[i].from = (struct line_id){ 1, pick(2), i + pick(2) };
		file_map_add(&m.v[1], want[i].change, 1, want[i].from);
	}
	linemap_encode(&m, &bytes);
	assert_true(linemap_decode(&back, buf_span(&bytes)));
	assert_int_equal(back.v[1].written, 5);
	for (size_t i = 0; i < LEN(want); i++) {
		struct line_run got = linemap_line(&back, 1, i);

		assert_int_equal(got.change, want[i].change);
		if (got.change != LINE_NEW)
			assert_memory_equal(&got.from, &want[i].from,
					    sizeof(got.from));
	}
	assert_int_equal(linemap_line(&back, 2, 0).change, LINE_NEW);
	linemap_release(&m);
	linemap_release(&back);
	buf_release(&bytes);
}

TEST(a_damaged_line_map_is_refused)
{
	static const char *const bad[] = {
		"x\n",	"\n",	      "0 ?1",	      "0 +",   "0 +1:1",
		"0 =1", "0 =1:1:0:0", "0 =1:1:0:1:1", "0  +1",
	};

	for (size_t i = 0; i < LEN(bad); i++) {
		struct linemap m;

		assert_false(linemap_decode(&m, span_of(bad[i])));
		linemap_release(&m);
	}
}

TEST(a_tree_survives_encoding)
{
	struct tree t = { 0 }, back;
	struct buf bytes = { 0 };

	PUSH(t, (struct tree_file){ .path = xstrdup(" a b\n\xff"),
				    .type = TREE_FILE,
				    .mode = 04755,
				    .size = 3,
				    .hash = digest_of(span_of("abc")) });
	PUSH(t, (struct tree_file){ .path = xstrdup("d/l"),
				    .type = TREE_LINK,
				    .link = xstrdup("../a b") });
	tree_encode(&t, &bytes);
	assert_true(tree_decode(&back, buf_span(&bytes)));
	assert_int_equal(back.n, 2);
	EACH (f, t)
		assert_true(tree_same_file(f, tree_find(&back, f->path)));
	tree_release(&back);
	assert_false(tree_decode(&back, span_take(buf_span(&bytes), 40)));
	tree_release(&back);
	tree_release(&t);
	buf_release(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(lines_point_to_where_they_were_first_written),
		RUN(moved_lines_are_kept),
		RUN(a_renamed_file_is_kept),
		RUN(line_ends_indents_and_a_byte_order_mark_change_nothing),
		RUN(an_edited_line_inherits_and_a_rewritten_one_does_not),
		RUN(a_shared_template_passes_nothing_on),
		RUN(lines_that_come_back_bring_their_origins),
		RUN(a_shuffle_across_files_loses_no_line),
		RUN(megabytes_of_moved_lines_are_all_kept),
		RUN(more_edits_than_can_be_compared_are_a_limit),
		RUN(a_crowded_line_map_loses_its_shortest_runs_in_its_worst_file),
		RUN(a_line_map_survives_encoding),
		RUN(a_damaged_line_map_is_refused),
		RUN(a_tree_survives_encoding),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
