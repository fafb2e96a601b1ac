#include "agent/replay/trial.h"

#include "agent/change/sandbox.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

#define INPUT_DIR "/replay"
#define SKILL_DIR SANDBOX_HOME "/skill"

struct trial_state {
	struct trial *t;
	const struct text_context *text;
	struct query query; /* of the linked lines */
	uint8_t *source;    /* the source's hits in the query */
	struct table base_lines;
	bool *matched; /* for each linked line, by the last search() */
	struct buf index, prompt;
};

void trial_release(struct trial *t)
{
	EACH (line, t->lines)
		free(line->text);
	EACH (input, t->inputs) {
		free(input->locator);
		buf_release(&input->text);
	}
	EACH (f, t->base)
		buf_release(&f->content);
	free(t->lines.v);
	free(t->inputs.v);
	free(t->base.v);
	buf_release(&t->task);
	strings_release(&t->missing);
	free(t->address);
	free(t->cause);
	free(t->log);
}

void trial_end(struct trial *t, enum evidence outcome, const char *cause)
{
	if (t->cause)
		return;
	t->outcome = outcome;
	t->cause = xstrdup(cause);
}

/* Sets `matched` from a text. Returns its hits, which the caller frees. */
static uint8_t *search(struct trial_state *ts, struct span text)
{
	const struct query *q = &ts->query;
	struct match_source probed;
	struct matches matches = { 0 };
	struct buf fingerprint = { 0 };

	fingerprint_make(&fingerprint, &ts->text->hasher, text, span_of(""));
	probed = match_source_of(q, buf_span(&fingerprint));
	match_lines(&matches, MATCH_REPLAY, q, &probed, 1, NULL, NULL);
	memset(ts->matched, 0, q->lines.n * sizeof(*ts->matched));
	EACH (m, matches)
		ts->matched[m->line] = true;
	/* A line does not match with another URL or command in it. */
	EACH (anchor, q->anchors)
		if (ts->source && query_has_all(q, *anchor, ts->source) &&
		    !query_has_all(q, *anchor, probed.hits))
			ts->matched[q->words.v[anchor->first].line] = false;
	free(matches.v);
	buf_release(&fingerprint);
	return probed.hits;
}

static bool matched_any(const struct trial_state *ts)
{
	for (size_t i = 0; i < ts->t->lines.n; i++)
		if (ts->matched[i])
			return true;
	return false;
}

static uint8_t *search_inputs(struct trial_state *ts, bool candidate)
{
	struct buf text = { 0 };
	uint8_t *hits;

	EACH (input, ts->t->inputs)
		if (input->candidate == candidate) {
			buf_add(&text, buf_span(&input->text));
			buf_addf(&text, "\n%c%s\n", 0, input->locator);
		}
	hits = search(ts, buf_span(&text));
	buf_release(&text);
	return hits;
}

static void prepare(struct trial_state *ts)
{
	struct trial *t = ts->t;
	struct buf text = { 0 };
	struct span rest, line;

	query_init(&ts->query, &ts->text->hasher, &ts->text->anchors);
	ts->matched = xcalloc(t->lines.n, sizeof(*ts->matched));
	EACH (it, t->lines) {
		query_add(&ts->query, span_of(it->text),
			  it > t->lines.v && it->file == it[-1].file &&
				  it->line == it[-1].line + 1);
		buf_addf(&text, "%s\n", it->text);
	}
	query_finish(&ts->query);
	free(search(ts, buf_span(&text)));
	for (size_t i = 0; i < t->lines.n; i++)
		t->lines.v[i].testable = ts->matched[i];
	ts->source = search_inputs(ts, true);
	if (!matched_any(ts))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the text at hand for the source has none of the "
			  "linked lines; give the right one with --text");
	EACH (f, t->base)
		for (rest = buf_span(&f->content); span_line(&rest, &line);)
			table_add(&ts->base_lines, span_trim(line));
	buf_release(&text);
}

static void add_file(struct sandbox *s, char *path, struct span content,
		     unsigned mode)
{
	PUSH(s->files, (struct sandbox_file){ path, content, mode });
}

/*
 * Gives the sandbox its files and prompt; the source only if it is `present`.
 */
static void fill_sandbox(struct trial_state *ts, struct sandbox *s,
			 bool present)
{
	const struct trial *t = ts->t;
	json_object *index = json_object_new_array(), *item;
	struct buf *prompt = &ts->prompt;

	buf_resize(prompt, 0);
	EACH (input, t->inputs) {
		char *path;

		if (input->candidate && !present)
			continue;
		/* No gap in the numbers tells a runner which run it is in. */
		item = json_add_object(index);
		path = xformat(INPUT_DIR "/sources/%03zu", json_count(index));
		json_set_str(item, "kind", source_kind_name(input->kind));
		json_set_str(item, "locator", input->locator);
		json_set_str(item, "file", path);
		add_file(s, path, buf_span(&input->text), 0444);
		buf_addf(prompt, "<source from=\"%s\">\n", input->locator);
		buf_add(prompt, buf_span(&input->text));
		buf_adds(prompt, "\n</source>\n\n");
	}
	buf_adds(prompt, "<task>\n");
	buf_add(prompt, span_trim(buf_span(&t->task)));
	buf_adds(prompt, "\n</task>\n\nDo the part of this task that writes or "
			 "changes ");
	if (t->view->version.kind == KIND_SKILL)
		buf_adds(prompt, "a skill. Whatever path the task names, the "
				 "skill's folder is " SKILL_DIR
				 ", and its main file is SKILL.md.");
	else
		buf_addf(prompt,
			 "one file. Whatever path the task names, that file "
			 "is " SKILL_DIR "/%s.",
			 version_main(&t->view->version));
	buf_adds(prompt, " Any sources above have been fetched for you; fetch "
			 "nothing else.\n");
	s->input = buf_span(prompt);

	buf_resize(&ts->index, 0);
	buf_add(&ts->index, json_dump(index));
	json_object_put(index);
	add_file(s, xstrdup(INPUT_DIR "/sources.json"), buf_span(&ts->index),
		 0444);
	add_file(s, xstrdup(INPUT_DIR "/task"), buf_span(&t->task), 0444);
	add_file(s, xstrdup(INPUT_DIR "/sources/"), span_of(""), 0555);
	EACH (f, t->base)
		add_file(s, xformat(SKILL_DIR "/%s", f->file->path),
			 buf_span(&f->content), f->file->mode | 0600);
	strings_add(&s->variables, "REPLAY_TASK=" INPUT_DIR "/task");
	strings_add(&s->variables, "REPLAY_SOURCES=" INPUT_DIR "/sources");
	strings_add(&s->variables, "REPLAY_INDEX=" INPUT_DIR "/sources.json");
	strings_add(&s->variables, "REPLAY_SKILL=" SKILL_DIR);
	PUSH(s->variables, xformat("REPLAY_PAIR=%zu", t->pairs + 1));
}

/*
 * Counts the linked lines that a run wrote. Lines that the skill had before do
 * not count.
 */
static void count_run(struct trial_state *ts, struct span result, bool present)
{
	struct trial *t = ts->t;
	struct buf written = { 0 };
	struct span line;

	while (span_line(&result, &line))
		if (!table_get(&ts->base_lines, span_trim(line)))
			buf_add(&written, line);
	free(search(ts, buf_span(&written)));
	for (size_t i = 0; i < t->lines.n; i++)
		*(present ? &t->lines.v[i].present : &t->lines.v[i].withheld) +=
			ts->matched[i];
	*(present ? &t->present : &t->withheld) += matched_any(ts);
	buf_release(&written);
}

/* A pair counts only if both of its runs end well. */
static void run_pair(struct trial_state *ts, const struct runner *runner)
{
	struct sandbox runs[2] = { 0 };
	struct trial *t = ts->t;

	for (size_t i = 0; i < LEN(runs) && !t->cause; i++) {
		struct sandbox *s = &runs[i];

		sandbox_init(s, runner, SKILL_DIR);
		fill_sandbox(ts, s, i == 0);
		if (sandbox_run(s) < 0) {
			trial_end(t, EVIDENCE_UNRESOLVED, s->failure);
			t->log = span_dup(span_trim(buf_span(&s->log)));
		}
	}
	for (size_t i = 0; i < LEN(runs); i++) {
		if (!t->cause)
			count_run(ts, buf_span(&runs[i].result), i == 0);
		sandbox_release(&runs[i]);
	}
	t->pairs += !t->cause;
}

static bool is_most(size_t count_run, size_t pairs)
{
	return count_run * 3 >= pairs * 2;
}

/*
 * Does another input have the lines too? Two sources that say the same would
 * each be rejected because of the other.
 */
static bool other_input_matches(struct trial_state *ts)
{
	if (!ts->t->was_read)
		return false;
	free(search_inputs(ts, false));
	return matched_any(ts);
}

/*
 * One line is enough to confirm a link, but it takes every line to reject it.
 */
static void conclude(struct trial_state *ts)
{
	struct trial *t = ts->t;
	size_t testable = 0, need_source = 0, need_nothing = 0;

	EACH (line, t->lines) {
		testable += line->testable;
		need_source += is_most(line->present, t->pairs) &&
			       line->withheld <= t->pairs / 5;
		need_nothing += line->testable &&
				is_most(line->withheld, t->pairs) &&
				line->withheld >= line->present;
	}
	if (need_source)
		trial_end(t, EVIDENCE_CONFIRMED,
			  "linked lines came with the source and not without");
	else if (!t->present && !t->withheld)
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "no run wrote any of the linked lines");
	else if (!testable || need_nothing < testable)
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the runs do not agree enough to tell");
	else if (other_input_matches(ts))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "the writer also read another source that has the "
			  "lines, and either may be their origin");
	else
		trial_end(t, EVIDENCE_REJECTED,
			  "every linked line came without the source too");
}

void trial_run(struct trial *t, const struct runner *runner,
	       const struct text_context *text)
{
	struct trial_state ts = { .t = t, .text = text };

	if (t->cause)
		return;
	prepare(&ts);
	while (!t->cause && t->pairs < (size_t)runner->pairs)
		run_pair(&ts, runner);
	conclude(&ts);
	query_release(&ts.query);
	table_release(&ts.base_lines, NULL);
	buf_release(&ts.index);
	buf_release(&ts.prompt);
	free(ts.source);
	free(ts.matched);
}

json_object *trial_encode(json_object *o, const struct trial *t)
{
	json_object *source = json_set_object(o, "source");

	json_set_str(source, "kind", source_kind_name(t->source.kind));
	json_set_str(source, "locator", t->source.locator);
	json_set_str(o, "cause", t->cause);
	json_set_int(o, "pairs", (int64_t)t->pairs);
	json_set_int(o, "present", (int64_t)t->present);
	json_set_int(o, "withheld", (int64_t)t->withheld);
	json_set_strings(o, "missing", &t->missing);
	return source;
}
