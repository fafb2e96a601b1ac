#include "tests/unit/check.h"

#include "agent/attribute/background.h"
#include "agent/attribute/explained.h"

enum { FOLDER = 1, SKILL, ELSEWHERE }; /* the keys of paths */

#define START (10 * MINUTE)
#define END (START + SECOND)
#define SEQ 7

/* A version of two files, each with one added line, and the calls around it. */
static struct hasher hasher;
static struct explained explained;
static struct recorder recorder = { .explained = &explained };
static struct delta delta;
static struct authorship found;

static void begin(int64_t first_written, int64_t second_written)
{
	const int64_t written[] = { first_written, second_written };

	hasher_init(&hasher, &(struct digest){ 0 });
	delta = (struct delta){ .version = { .seq = SEQ,
					     .change = CHANGE_MODIFIED,
					     .since = START,
					     .written = END },
				.lines_read = true };
	query_init(&delta.query, &hasher, NULL);
	for (size_t i = 0; i < LEN(written); i++) {
		PUSH(delta.files, (struct delta_file){ .written = written[i],
						       .first = i,
						       .end = i + 1 });
		PUSH(delta.lines, (struct delta_line){ .file = i });
		query_add(&delta.query,
			  span_of("Purge the edge cache before a rollout."),
			  false);
	}
	query_finish(&delta.query);
	PUSH(delta.paths, (struct delta_path){ FOLDER, DELTA_ALL, true });
	PUSH(delta.paths, (struct delta_path){ SKILL, DELTA_ALL, false });
	found = (struct authorship){ 0 };
}

static int end(void **state __attribute__((unused)))
{
	authorship_release(&found);
	delta_release(&delta);
	hasher_release(&hasher);
	explained_release(&explained);
	explained = (struct explained){ 0 };
	found = (struct authorship){ 0 };
	return 0;
}

/* The pointer is valid until the next call is added. */
static struct call_write *add_call(int64_t session, unsigned flags)
{
	int64_t id = (int64_t)found.call_writes.n + 1;

	PUSH(found.call_writes,
	     (struct call_write){ .id = id,
				  .session = session,
				  .target = FOLDER,
				  .scope = SCOPE_TREE,
				  .flags = CALL_WRITE_BACKGROUND | flags,
				  .started = START,
				  .ended = END });
	return &found.call_writes.v[id - 1];
}

/* `want` has the id of each line's call, or 0, with "?" if it is doubtful. */
static void expect_lines(const char *want)
{
	struct buf got = { 0 };

	background_find(&found, &recorder, &delta);
	authorship_read_lines(&found, &recorder, &delta);
	for (size_t i = 0; i < delta.lines.n; i++) {
		const struct line_author *line = &found.lines[i];

		buf_addf(&got, "%s%d%s", i ? " " : "",
			 line->call_write ? (int)line->call_write->id : 0,
			 line->doubtful ? "?" : "");
	}
	assert_string_equal(buf_str(&got), want);
	buf_release(&got);
}

TEST(a_call_gets_only_the_files_written_while_it_ran)
{
	struct writer w = { 0 };

	begin(START - CLOCK_TICK, END + CLOCK_TICK + 1);
	add_call(1, 0);
	expect_lines("1 0");
	assert_int_equal(map_get(&explained.call_writes, 1), SEQ + 1);
	background_describe(&found, &w);
	assert_string_equal(w.actor, "review");
	free(w.actor);
	end(NULL);

	begin(START - CLOCK_TICK - 1, END + CLOCK_TICK);
	add_call(1, 0);
	expect_lines("0 1");
}

TEST(only_a_review_of_a_folder_above_counts)
{
	struct writer w = { 0 };

	begin(START, END);
	add_call(1, 0)->flags = 0;
	add_call(1, 0)->scope = SCOPE_PATH;
	add_call(1, 0)->target = SKILL;
	add_call(1, 0)->target = ELSEWHERE;
	expect_lines("0 0");
	assert_null(found.last);
	background_describe(&found, &w);
	assert_null(w.actor);
}

TEST(of_two_sessions_at_once_neither_is_blamed)
{
	begin(START, END);
	add_call(1, 0);
	add_call(2, 0)->started = END;
	expect_lines("1 0");
}

TEST(the_latest_call_is_the_writer)
{
	begin(END, START);
	add_call(1, 0)->started = END;
	add_call(1, 0)->ended = START;
	expect_lines("1 2");
	assert_int_equal(found.last->id, 1);
}

TEST(a_file_with_another_writer_is_left_to_it)
{
	begin(START, END);
	add_call(1, 0);
	add_call(2, 0)->flags = 0;
	authorship_read_lines(&found, &recorder, &delta);
	found.lines[0].call_write = found.last = &found.call_writes.v[1];
	expect_lines("2 1");
}

TEST(a_command_gets_no_text_and_gives_way_to_a_write)
{
	begin(START, END);
	add_call(1, CALL_WRITE_TEXTLESS);
	add_call(1, 0)->started = END;
	expect_lines("0 2");
}

TEST(a_change_without_lines_is_taken_only_if_it_has_no_writer)
{
	begin(START, END);
	delta.files.v[0].end = 0;
	delta.files.v[1].end = 1;
	add_call(1, CALL_WRITE_TEXTLESS);
	expect_lines("0 0");
	assert_int_equal(found.last->id, 1);

	add_call(2, 0)->flags = 0;
	found.last = &found.call_writes.v[1];
	found.call_writes.v[1].started--;
	expect_lines("0 0");
	assert_int_equal(found.last->id, 2);
}

TEST(after_a_long_time_unseen_only_a_replaced_file_is_sure)
{
	begin(START, END);
	delta.version.since = END - MINUTE - 1;
	add_call(1, 0)->ended = START;
	add_call(1, CALL_WRITE_REPLACES)->started = END;
	expect_lines("1? 2");
	end(NULL);

	begin(START, END);
	delta.version.change = CHANGE_FOUND;
	add_call(1, 0);
	expect_lines("1? 1?");
}

#define RUN_AND_END(name) cmocka_unit_test_teardown(name, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN_AND_END(a_call_gets_only_the_files_written_while_it_ran),
		RUN_AND_END(only_a_review_of_a_folder_above_counts),
		RUN_AND_END(of_two_sessions_at_once_neither_is_blamed),
		RUN_AND_END(the_latest_call_is_the_writer),
		RUN_AND_END(a_file_with_another_writer_is_left_to_it),
		RUN_AND_END(a_command_gets_no_text_and_gives_way_to_a_write),
		RUN_AND_END(
			a_change_without_lines_is_taken_only_if_it_has_no_writer),
		RUN_AND_END(
			after_a_long_time_unseen_only_a_replaced_file_is_sure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
