#include "scanner/attribute/linemap.h"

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

static bool continues(const struct line_run *run, enum birth birth,
		      struct line_id from)
{
	return run->birth == birth &&
	       (birth == BIRTH_NEW ||
		(run->from.version == from.version &&
		 run->from.file == from.file &&
		 run->from.line + run->count == from.line));
}

void file_map_add(struct file_map *f, enum birth birth, size_t count,
		  struct line_id from)
{
	struct line_run run = { birth, file_map_lines(f), count, from };

	if (f->n && continues(&f->v[f->n - 1], birth, from))
		f->v[f->n - 1].count += count;
	else if (count)
		PUSH(*f, run);
}

static int holds_line(const void *key, const void *element)
{
	const struct line_run *run = element;
	size_t line = *(const size_t *)key;

	return line < run->first ? -1 : line >= run->first + run->count;
}

struct line_run linemap_line(const struct linemap *m, size_t file, size_t line)
{
	struct line_run one = { .birth = BIRTH_NEW, .first = line, .count = 1 };
	const struct line_run *run = NULL;

	if (file < m->n && m->v[file].n)
		run = bsearch(&line, m->v[file].v, m->v[file].n, sizeof(*run),
			      holds_line);
	if (run) {
		one.birth = run->birth;
		one.from = run->from;
		one.from.line += line - run->first;
	}
	return one;
}

struct line_id linemap_birthplace(const struct linemap *m, struct line_id at)
{
	size_t lines = at.file < m->n ? file_map_lines(&m->v[at.file]) : 0;
	struct line_run one;

	if (lines && at.line >= lines)
		at.line = lines - 1;
	one = linemap_line(m, at.file, at.line);
	return one.birth == BIRTH_KEPT ? one.from : at;
}

void linemap_encode(const struct linemap *m, struct buf *out)
{
	EACH (f, *m) {
		buf_addf(out, "%" PRId64, f->written);
		EACH (run, *f) {
			buf_addf(out, " %c%zu", run->birth, run->count);
			if (run->birth != BIRTH_NEW)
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
	if (n != (text.p[0] == BIRTH_NEW ? 1 : LEN(v)) || !v[3])
		return false;
	file_map_add(f, (enum birth)text.p[0], (size_t)v[0],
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
