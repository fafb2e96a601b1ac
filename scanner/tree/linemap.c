#include "scanner/tree/linemap.h"

#include <inttypes.h>

void linemap_release(struct linemap *m)
{
	EACH (f, *m)
		free(f->v);
	free(m->v);
	*m = (struct linemap){ 0 };
}

size_t file_map_lines(const struct file_map *f)
{
	return f->n ? f->v[f->n - 1].first + f->v[f->n - 1].count : 0;
}

bool file_map_adds(const struct file_map *f)
{
	EACH (run, *f)
		if (run->change != LINE_KEPT)
			return true;
	return false;
}

static bool continues(const struct line_run *run, enum line_change change,
		      struct line_id from)
{
	return run->change == change &&
	       (change == LINE_NEW ||
		(run->from.version == from.version &&
		 run->from.file == from.file &&
		 run->from.line + run->count == from.line));
}

void file_map_add(struct file_map *f, enum line_change change, size_t count,
		  struct line_id from)
{
	struct line_run run = { change, file_map_lines(f), count, from };

	if (f->n && continues(&f->v[f->n - 1], change, from))
		f->v[f->n - 1].count += count;
	else if (count)
		PUSH(*f, run);
}

/* Makes runs of up to `length` lines new, until `excess` runs are gone. */
static void thin_file(struct file_map *f, size_t length, size_t excess)
{
	size_t n = f->n;

	f->n = 0;
	for (size_t i = 0; i < n; i++) {
		struct line_run run = f->v[i];

		if (run.count <= length && i - f->n < excess)
			run.change = LINE_NEW;
		file_map_add(f, run.change, run.count, run.from);
	}
	f->cap = 0;
	f->v = grow(f->v, &f->cap, f->n, sizeof(*f->v));
}

bool linemap_thin(struct linemap *m, size_t most)
{
	size_t runs = 0, goal = most - most / 8;

	EACH (f, *m)
		runs += f->n;
	if (runs <= most)
		return false;
	while (runs > MAX(goal, m->n)) {
		struct file_map *worst = m->v;
		size_t had, keep;

		EACH (f, *m)
			if (f->n > worst->n)
				worst = f;
		had = worst->n;
		keep = had - MIN(had / 2, runs - goal);
		for (size_t length = 1; worst->n > keep; length *= 2)
			thin_file(worst, length, worst->n - keep);
		runs -= had - worst->n;
	}
	return true;
}

static int compare_line_to_run(const void *key, const void *element)
{
	const struct line_run *run = element;
	size_t line = *(const size_t *)key;

	return line < run->first ? -1 : line >= run->first + run->count;
}

static const struct line_run *run_of(const struct linemap *m, size_t file,
				     size_t line)
{
	if (file >= m->n || !m->v[file].n)
		return NULL;
	return bsearch(&line, m->v[file].v, m->v[file].n,
		       sizeof(struct line_run), compare_line_to_run);
}

size_t linemap_run_rest(const struct linemap *m, size_t file, size_t line)
{
	const struct line_run *run = run_of(m, file, line);

	return run ? run->first + run->count - line : 0;
}

struct line_run linemap_line(const struct linemap *m, size_t file, size_t line)
{
	struct line_run one = { .change = LINE_NEW, .first = line, .count = 1 };
	const struct line_run *run = run_of(m, file, line);

	if (run) {
		one.change = run->change;
		one.from = run->from;
		one.from.line += line - run->first;
	}
	return one;
}

struct line_id linemap_first_written(const struct linemap *m, struct line_id at)
{
	size_t lines = at.file < m->n ? file_map_lines(&m->v[at.file]) : 0;
	struct line_run one;

	if (lines && at.line >= lines)
		at.line = lines - 1;
	one = linemap_line(m, at.file, at.line);
	return one.change == LINE_KEPT ? one.from : at;
}

void linemap_encode(const struct linemap *m, struct buf *out)
{
	EACH (f, *m) {
		buf_addf(out, "%" PRId64, f->written);
		EACH (run, *f) {
			buf_addf(out, " %c%zu", run->change, run->count);
			if (run->change != LINE_NEW)
				buf_addf(out, ":%" PRId64 ":%zu:%zu",
					 run->from.version, run->from.file,
					 run->from.line + 1);
		}
		buf_addc(out, '\n');
	}
}

static bool decode_run(struct file_map *f, struct span text)
{
	struct span rest = span_skip(text, 1), field;
	int64_t v[4] = { 0, 0, 0, 1 };
	size_t n = 0;

	if (!text.n || !is_one_of(text.p[0], "+=~"))
		return false;
	while (span_cut(&rest, ':', &field))
		if (n == LEN(v) || !span_number(field, &v[n++]))
			return false;
	if (n != (text.p[0] == LINE_NEW ? 1 : LEN(v)) || !v[3])
		return false;
	file_map_add(f, (enum line_change)text.p[0], (size_t)v[0],
		     (struct line_id){ v[1], (size_t)v[2], (size_t)v[3] - 1 });
	return true;
}

bool linemap_decode(struct linemap *m, struct span bytes)
{
	struct span line, field;

	*m = (struct linemap){ 0 };
	while (span_cut(&bytes, '\n', &line)) {
		struct file_map *f;

		PUSH(*m, (struct file_map){ 0 });
		f = &m->v[m->n - 1];
		if (!span_cut(&line, ' ', &field) ||
		    !span_number(field, &f->written))
			return false;
		while (span_cut(&line, ' ', &field))
			if (!decode_run(f, field))
				return false;
	}
	return true;
}
