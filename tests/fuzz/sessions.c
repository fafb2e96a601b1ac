/*
 * Fuzz targets for transcripts, the feed, submitted skills and shell commands.
 */
#include <limits.h>

#include "agent/host/submission.h"
#include "scanner/base/error.h"
#include "scanner/harness/feed.h"
#include "scanner/harness/reader.h"
#include "scanner/shell/lexer.h"
#include "scanner/shell/shell.h"
#include "tests/fuzz/fuzz.h"

static void check_input(const struct input *in)
{
	REQUIRE(in->kind < SOURCE_KINDS && in->locator);
	REQUIRE(in->kind != SOURCE_FILE || in->locator[0] == '/');
}

static void check_inputs(const struct inputs *list)
{
	REQUIRE(list->n <= INPUTS_MAX + 1);
	EACH (in, *list) {
		check_input(in);
		REQUIRE(strlen(in->locator) <= PATH_MAX);
	}
}

static void check_action(const struct action *a)
{
	check_inputs(&a->sources);
	EACH (t, a->targets) {
		REQUIRE(t->path[0] == '/');
		check_inputs(&t->from);
	}
}

/* Checks an event, and adds a description of it to the buffer `log`. */
static void take_event(void *log, const struct event *e)
{
	REQUIRE(e->session);
	buf_addf(log, "%d %s %s ", e->type, e->session,
		 e->type == EVENT_SOURCE  ? e->source.locator
		 : e->type == EVENT_RELAY ? ""
					  : e->call);
	buf_add(log, e->text);
	if (e->type == EVENT_SOURCE)
		check_input(&e->source);
	if (e->type == EVENT_CALL) {
		check_action(e->action);
		buf_add(log, buf_span(&e->action->text));
		EACH (t, e->action->targets)
			buf_adds(log, t->path);
	}
	if (e->type == EVENT_MUTATION)
		EACH (f, e->mutation->files)
			REQUIRE(f->path[0] == '/' && f->before != f->after);
}

static void read_all(reader_fn *reader, struct span in, bool restarting,
		     struct buf *log)
{
	struct reading r = { .transcript = "/none/chats/session.jsonl",
			     .state = json_object_new_object(),
			     .emit = take_event,
			     .context = log };
	struct span line;

	while (span_line(&in, &line)) {
		json_object *record = json_parse(line, NULL), *old = r.state;

		if (record)
			reader_record(reader, &r, record);
		json_object_put(record);
		if (restarting) {
			r.state = json_parse(json_dump(old), NULL);
			REQUIRE(r.state);
			json_object_put(old);
		}
	}
	json_object_put(r.state);
}

/* A restart between any two records must change nothing. */
static void try_reader(reader_fn *reader, struct span in)
{
	struct buf straight = { 0 }, restarted = { 0 };

	read_all(reader, in, false, &straight);
	read_all(reader, in, true, &restarted);
	REQUIRE(span_eq(buf_span(&straight), buf_span(&restarted)));
	buf_release(&straight);
	buf_release(&restarted);
}

void fuzz_claude_code(struct span in)
{
	try_reader(read_claude_code, in);
}

void fuzz_codex(struct span in)
{
	try_reader(read_codex, in);
}

void fuzz_codex_memory(struct span in)
{
	try_reader(read_codex_memory, in);
}

void fuzz_gemini(struct span in)
{
	try_reader(read_gemini, in);
}

void fuzz_pi(struct span in)
{
	try_reader(read_pi, in);
}

void fuzz_opencode(struct span in)
{
	try_reader(read_opencode, in);
}

void fuzz_hermes(struct span in)
{
	try_reader(read_hermes, in);
}

void fuzz_hermes_ledger(struct span in)
{
	try_reader(read_hermes_ledger, in);
}

void fuzz_copilot(struct span in)
{
	try_reader(read_copilot, in);
}

void fuzz_qwen(struct span in)
{
	try_reader(read_qwen, in);
}

void fuzz_openclaw(struct span in)
{
	try_reader(read_openclaw, in);
}

void fuzz_openclaw_audit(struct span in)
{
	try_reader(read_openclaw_audit, in);
}

void fuzz_feed(struct span in)
{
	struct feed_line f = { 0 };

	if (feed_line_parse(&f, in) < 0) {
		char *message = error_take_message();

		REQUIRE(*message);
		free(message);
	} else {
		REQUIRE(*f.session && *f.harness && *f.locator && f.time >= 0);
		REQUIRE(f.is_write || f.kind < SOURCE_KINDS);
		REQUIRE(f.is_write || f.has_text || f.kind == SOURCE_SKILL);
	}
	json_object_put(f.record);
}

/* No name that is accepted may lead out of the skill's folder. */
void fuzz_submission(struct span in)
{
	struct submission s;
	bool accepted = submission_parse(&s, in) == 0;

	EACH (f, s.files) {
		char *path = xformat("/%s/", f->name);

		REQUIRE(!accepted ||
			(!strstr(path, "/../") && !strstr(path, "//")));
		free(path);
	}
	submission_release(&s);
}

/* What we quote must come back as one word, with nothing in it to run. */
static void check_quoting(struct span text)
{
	struct table variables = { 0 };
	struct buf quoted = { 0 };
	size_t budget = SIZE_MAX;
	bool cut = false;
	struct lexer l = { .variables = &variables,
			   .budget = &budget,
			   .cut = &cut };

	shell_quote(&quoted, text);
	l.rest = buf_span(&quoted);
	lexer_next(&l);
	REQUIRE(l.token == TOKEN_WORD && !l.word.commands.n);
	REQUIRE(span_eq(buf_span(&l.word.text), text));
	lexer_next(&l);
	REQUIRE(l.token == TOKEN_END);
	shell_word_release(&l.word);
	buf_release(&quoted);
}

void fuzz_shell(struct span in)
{
	struct action a = { 0 };

	shell_describe(&a, in.n % 8 ? "/none/project" : NULL, in);
	action_patch(&a, "/none/project", in);
	check_action(&a);
	action_release(&a);
	check_quoting(in);
}
