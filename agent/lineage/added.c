#include "agent/lineage/added.h"

#include "agent/store/blob.h"
#include "agent/store/retained.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/print.h"

static bool adds_lines(const struct file_map *f)
{
	EACH (run, *f)
		if (run->birth != BIRTH_KEPT)
			return true;
	return false;
}

static void take_line(struct added *a, size_t line, size_t *budget)
{
	struct span whole = a->lines.v[line];
	bool follows = a->n && a->v[a->n - 1].line + 1 == line;

	a->partial |= whole.n > *budget;
	if (*budget)
		PUSH(*a, (struct added_line){
				 line, span_take(line_text(whole), *budget),
				 follows });
	*budget -= MIN(*budget, whole.n);
}

void added_read(struct added *a, struct store *s, const struct state *state,
		size_t file, size_t *budget)
{
	*a = (struct added){ 0 };
	if (file >= state->map.n || !adds_lines(&state->map.v[file]))
		return;
	a->partial = !*budget;
	if (a->partial ||
	    blob_get(s, &state->tree.v[file].hash, &a->content) < 0)
		return;
	lines_init(&a->lines, buf_span(&a->content));
	EACH (run, state->map.v[file])
		for (size_t i = run->first;
		     run->birth != BIRTH_KEPT &&
		     i < MIN(run->first + run->count, a->lines.n);
		     i++)
			take_line(a, i, budget);
}

void added_release(struct added *a)
{
	free(a->v);
	lines_release(&a->lines);
	buf_release(&a->content);
}

static bool is_fence(struct span line)
{
	return span_is(span_trim(utf8_unmarked(line)), "---");
}

size_t added_front_matter(const struct added *a, const struct tree_file *f)
{
	if (!str_eq(path_base(f->path), SKILL_FILE) || !a->lines.n ||
	    !is_fence(a->lines.v[0]))
		return 0;
	for (size_t i = 1; i < a->lines.n; i++)
		if (is_fence(a->lines.v[i]))
			return i + 1;
	return 0;
}

static void print_file(struct store *s, const struct scheme *scheme,
		       const struct version *v, const struct state *state,
		       size_t file, size_t *budget)
{
	int64_t written = state->map.v[file].written;
	struct buf text = { 0 }, print = { 0 };
	struct added a;

	added_read(&a, s, state, file, budget);
	EACH (line, a) {
		if (text.n && !line->follows)
			buf_addc(&text, '\0');
		buf_add(&text, line->text);
		buf_addc(&text, '\n');
	}
	if (text.n)
		print_make(&print, scheme, buf_span(&text), span_of(""));
	if (print.n)
		retained_put_file(s, v, file, written ? written : v->written,
				  buf_span(&print));
	added_release(&a);
	buf_release(&text);
	buf_release(&print);
}

void added_catch_up(struct store *s, const struct scheme *scheme)
{
	struct version v;

	while (retained_next_version(s, &v)) {
		size_t budget = ADDED_TEXT_MAX;
		const struct tree_file *main;
		struct state state;

		version_state(s, &v, &state);
		main = tree_find(&state.tree, SKILL_FILE);
		if (main)
			print_file(s, scheme, &v, &state,
				   (size_t)(main - state.tree.v), &budget);
		for (size_t i = 0; i < state.tree.n; i++)
			if (&state.tree.v[i] != main)
				print_file(s, scheme, &v, &state, i, &budget);
		state_release(&state);
		version_release(&v);
	}
}
