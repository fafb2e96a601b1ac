#include "scanner/source/answer.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/source/answer_files.h"
#include "scanner/source/answer_pages.h"

/* A longer answer is left whole, with its places unlisted. */
#define CUT_MAX (2 * MIB)

/* The bytes that are read from the disk for one answer. */
#define DISK_MAX (4 * MIB)

/* Each try counts as at least so many, since a file may be empty or too big. */
#define DISK_TRY 512

struct cutter {
	const struct call_answer *answer;
	const struct section *v;
	struct answer_parts *out;
	size_t budget; /* of bytes from the disk */
	struct buf file;
};

/* The sections from `first` to before `end`, and the text that they printed. */
struct section_run {
	size_t first, end;
	struct span text;
};

static bool has_text(const struct section *s)
{
	return s->form != SECTION_LABEL && !(s->flags & SECTION_INCIDENTAL);
}

static bool is_pattern(const char *path)
{
	return strpbrk(path, "*?");
}

/* Numbers the first `most` lines as nl does, and drops the others. */
static void number_lines(struct buf *file, size_t most)
{
	struct span rest = buf_span(file), line;
	struct buf numbered = { 0 };

	for (size_t n = 1;
	     n <= most && numbered.n <= CUT_MAX && span_line(&rest, &line);
	     n++) {
		buf_addf(&numbered, "%6zu\t", n);
		buf_add(&numbered, line);
	}
	buf_release(file);
	*file = numbered;
}

/* The lines of a file that a section shows. Empty if they are not known. */
static struct span read_shown(struct cutter *c, const struct section *s,
			      const char *path, size_t most)
{
	struct span rest, shown, line;

	if (c->budget < DISK_TRY)
		return span_of("");
	c->budget -= DISK_TRY;
	buf_resize(&c->file, 0);
	if (s->skipped || s->lines)
		most = c->budget;
	if (file_read(path, &c->file, MIN(most, c->budget)) < 0)
		return span_of("");
	c->budget -= c->file.n;
	if (s->flags & SECTION_NUMBERED)
		number_lines(&c->file,
			     s->lines ? s->skipped + s->lines : SIZE_MAX);
	rest = buf_span(&c->file);
	for (size_t i = 0; i < s->skipped && span_line(&rest, &line); i++)
		continue;
	shown = rest;
	for (size_t i = 0; i < s->lines && span_line(&rest, &line); i++)
		continue;
	return span_trim(s->lines ? span_take(shown, shown.n - rest.n) : shown);
}

/* The first or the last `n` bytes. */
static struct span text_end(struct span text, size_t n, bool last)
{
	return last ? span_skip(text, text.n - MIN(n, text.n))
		    : span_take(text, n);
}

static void drop_end(struct span *text, size_t n, bool last)
{
	*text = span_trim(last ? span_take(*text, text->n - n)
			       : span_skip(*text, n));
}

/* If the text starts or ends with the file, moves that into `shown`. */
static bool take_file(struct cutter *c, const struct section *s,
		      const char *path, struct span *text, bool last,
		      struct span *shown)
{
	/* A harness may have trimmed some white space. */
	struct span file = read_shown(c, s, path, text->n + 4096);

	*shown = text_end(*text, file.n, last);
	if (!file.n || !span_eq(*shown, file))
		return false;
	drop_end(text, file.n, last);
	return true;
}

/* Names the files of "cat *.md", for as long as the disk agrees. */
static void cut_by_pattern(struct cutter *c, const struct section *s,
			   struct span text, struct buf *rest)
{
	const char *wild = strpbrk(s->path, "*?");
	struct strings paths = { 0 };
	struct span shown;

	/* More levels of wildcards could take minutes to expand. */
	if (c->budget >= DISK_TRY && !is_pattern(wild + strcspn(wild, "/")))
		path_glob_any(s->path, &paths);
	text = span_trim(text);
	/* The shell sorted by its locale, so each file may be the next. */
	for (size_t i = 0, missed = 0; missed < paths.n && paths.n <= PARTS_MAX;
	     i = (i + 1) % paths.n) {
		missed++;
		if (*paths.v[i] &&
		    take_file(c, s, paths.v[i], &text, false, &shown)) {
			parts_add_line(
				c->out,
				parts_find(c->out, SOURCE_FILE, paths.v[i]),
				shown);
			*paths.v[i] = '\0';
			missed = 0;
		}
	}
	buf_add(rest, text);
	strings_release(&paths);
}

/* Cuts the text of one section by its form, and adds what is left to `rest`. */
static void cut_form(struct cutter *c, size_t i, const char *dir,
		     struct span text, struct buf *rest)
{
	struct section s = c->v[i];
	json_object *data = c->answer->data;

	s.dir = (char *)dir;
	c->out->section = i;
	if (s.form == SECTION_STORED && s.path)
		parts_add_line(c->out, parts_find(c->out, SOURCE_FILE, s.path),
			       text);
	else if (s.form == SECTION_HEADED)
		cut_headed(c->out, &s, c->answer->key, text, rest);
	else if (s.form == SECTION_GREP && data)
		cut_grep_data(c->out, &s, data, rest);
	else if (s.form == SECTION_GREP)
		cut_grep(c->out, &s, text, rest);
	else if (s.form == SECTION_DIFF)
		cut_diff(c->out, &s, text, rest);
	else if (s.form == SECTION_PAGES)
		cut_pages(c->out, s.flags & SECTION_SEARCH, text, data, rest);
	else if (s.flags & SECTION_VERBATIM && s.path && is_pattern(s.path))
		cut_by_pattern(c, &s, text, rest);
	else
		buf_add(rest, text);
}

static void cut_section(struct cutter *c, size_t i, struct span text)
{
	size_t before = c->out->n;
	struct buf rest = { 0 };

	c->out->mixed = false;
	cut_form(c, i, c->v[i].dir, text, &rest);
	parts_add_rest(c->out, i, i + 1,
		       c->out->n > before ? buf_span(&rest) : text);
	buf_release(&rest);
}

/*
 * Cuts the lines of one form out of `text`, since they name their files
 * wherever they stand. Relative paths need all such sections to agree.
 */
static void cut_lines(struct cutter *c, struct section_run s,
		      enum section_form form, struct buf *text)
{
	struct buf rest = { 0 };
	size_t first = s.end;
	const char *dir = NULL;

	for (size_t i = s.first; i < s.end; i++) {
		if (c->v[i].form != form)
			continue;
		if (first == s.end) {
			first = i;
			dir = c->v[i].dir;
		} else if (!str_eq(dir, c->v[i].dir)) {
			dir = NULL;
		}
		/* Only its position tells whose a line of "diff a b" is. */
		if (c->v[i].other)
			return;
	}
	if (first == s.end)
		return;
	cut_form(c, first, dir, buf_span(text), &rest);
	buf_release(text);
	*text = rest;
}

/*
 * Cuts sections that could not be told apart. If one of them could have printed
 * anything, all keep the whole text, and the files that it names are in doubt.
 */
static void cut_jointly(struct cutter *c, struct section_run s)
{
	size_t texts = 0, last = s.first, before = c->out->n;
	struct buf rest = { 0 };
	bool mixed = false;

	for (size_t i = s.first; i < s.end; i++) {
		if (!has_text(&c->v[i]))
			continue;
		texts++;
		last = i;
		mixed |= c->v[i].form != SECTION_GREP &&
			 c->v[i].form != SECTION_DIFF;
	}
	if (texts == 1) {
		cut_section(c, last, s.text);
		return;
	}
	c->out->mixed = mixed;
	buf_add(&rest, s.text);
	cut_lines(c, s, SECTION_DIFF, &rest);
	cut_lines(c, s, SECTION_GREP, &rest);
	/* Text that no section accounts for, such as an error, may be any's. */
	if (s.first == s.end ||
	    (!texts && c->v[s.first].form == SECTION_LABEL &&
	     c->v[s.end - 1].form == SECTION_LABEL))
		s = (struct section_run){ 0, c->answer->sections->n, s.text };
	parts_add_rest(c->out, s.first, s.end,
		       mixed || c->out->n == before ? s.text : buf_span(&rest));
	buf_release(&rest);
}

static size_t count_texts(const struct cutter *c, struct section_run s)
{
	size_t n = 0;

	for (size_t i = s.first; i < s.end; i++)
		n += has_text(&c->v[i]);
	return n;
}

/* Takes the first or last section off, if the text has just what it printed. */
static bool peel(struct cutter *c, struct section_run *s, bool last)
{
	size_t i = last ? s->end - 1 : s->first;
	const struct section *section = &c->v[i];
	struct span text = span_trim(s->text), shown;

	if (section->form == SECTION_LABEL) {
		shown = text_end(text, section->before.size, last);
		if (!label_is(section->before, shown, c->answer->key))
			return false;
		drop_end(&text, shown.n, last);
	} else if (section->flags & SECTION_VERBATIM && section->path &&
		   take_file(c, section, section->path, &text, last, &shown)) {
		parts_add_rest(c->out, i, i + 1, shown);
	} else {
		return false;
	}
	s->text = text;
	s->first += !last;
	s->end -= last;
	return true;
}

/* If the text has as many lines as its sections allow, each has its fill. */
static bool cut_by_count(struct cutter *c, struct section_run s)
{
	struct span rest = s.text, line;
	size_t allowed = 0, lines = 0;

	for (size_t i = s.first; i < s.end; i++) {
		if (!c->v[i].lines)
			return false;
		allowed += c->v[i].lines;
	}
	while (span_line(&rest, &line))
		lines++;
	if (lines != allowed)
		return false;
	rest = s.text;
	for (size_t i = s.first; i < s.end; i++) {
		struct span text = rest;

		for (size_t k = 0; k < c->v[i].lines; k++)
			span_line(&rest, &line);
		if (c->v[i].form != SECTION_LABEL)
			cut_section(c, i, span_take(text, text.n - rest.n));
	}
	return true;
}

/* Cuts sections that have no telling label between them. */
static void cut_stretch(struct cutter *c, struct section_run s)
{
	if (count_texts(c, s) > 1 && cut_by_count(c, s))
		return;
	for (int last = 0; last < 2; last++)
		while (count_texts(c, s) > 1 && peel(c, &s, last))
			continue;
	if (span_trim(s.text).n)
		cut_jointly(c, s);
}

/* A line of the answer that is some section's label. */
struct label_line {
	struct label label;
	struct span line;
};

struct label_lines {
	struct label_line *v;
	size_t n, cap;
};

static bool label_eq(struct label a, struct label b)
{
	return a.size == b.size && a.hash == b.hash;
}

static bool is_label(const struct section *s)
{
	return s->form == SECTION_LABEL && s->before.size;
}

/*
 * Lists the lines that are labels. A label that occurs more or less often than
 * the call prints it is left out, since a file may have the same line.
 */
static void find_labels(const struct call_answer *a, struct label_lines *out)
{
	struct map sizes = { 0 }, printed = { 0 }, seen = { 0 };
	struct span rest = a->text, line;
	size_t kept = 0;

	EACH (s, *a->sections)
		if (is_label(s)) {
			*map_at(&sizes, s->before.size) = 1;
			++*map_at(&printed, (uint64_t)s->before.hash | 1);
		}
	while (sizes.n && span_line(&rest, &line)) {
		struct span text = span_trim(line);
		struct label label;
		uint64_t key;

		if (!text.n || !map_get(&sizes, text.n))
			continue;
		label = label_of(text, a->key);
		key = (uint64_t)label.hash | 1;
		if (map_get(&printed, key) &&
		    ++*map_at(&seen, key) <= map_get(&printed, key))
			PUSH(*out, (struct label_line){ label, line });
	}
	EACH (each, *out) {
		uint64_t key = (uint64_t)each->label.hash | 1;

		if (map_get(&seen, key) == map_get(&printed, key))
			out->v[kept++] = *each;
	}
	out->n = kept;
	map_release(&sizes);
	map_release(&printed);
	map_release(&seen);
}

/* The first section from `i` on that prints the label, or else their number. */
static size_t next_label(const struct sections *list, size_t i,
			 struct label label)
{
	while (i < list->n &&
	       !(is_label(&list->v[i]) && label_eq(list->v[i].before, label)))
		i++;
	return i;
}

static bool are_in_order(const struct sections *list,
			 const struct label_lines *labels)
{
	size_t i = 0;

	EACH (each, *labels)
		if ((i = next_label(list, i, each->label) + 1) > list->n)
			return false;
	return true;
}

bool answer_cut(const struct call_answer *a, struct answer_parts *out)
{
	struct cutter c = { a, a->sections->v, out, .budget = DISK_MAX };
	struct section_run rest = { 0, a->sections->n, a->text };
	struct label_lines labels = { 0 };

	if (!sections_divide(a->sections))
		return false;
	if (a->text.n > CUT_MAX) {
		parts_add_rest(out, 0, rest.end, a->text);
		EACH (part, *out)
			part->unlisted = true;
		return out->n;
	}
	find_labels(a, &labels);
	if (!are_in_order(a->sections, &labels))
		labels.n = 0;
	EACH (each, labels) {
		size_t at = next_label(a->sections, rest.first, each->label);
		size_t size = (size_t)(each->line.p - rest.text.p);

		cut_stretch(&c,
			    (struct section_run){ rest.first, at,
						  span_take(rest.text, size) });
		rest.first = at + 1;
		rest.text = span_skip(rest.text, size + each->line.n);
	}
	cut_stretch(&c, rest);
	free(labels.v);
	buf_release(&c.file);
	if (out->named || out->n > 1 ||
	    (out->n &&
	     count_texts(&c, (struct section_run){ .first = out->v->first,
						   .end = out->v->end }) <
		     count_texts(&c, (struct section_run){ .end = rest.end })))
		return true;
	parts_release(out);
	return false;
}

struct input answer_through(const struct call_answer *a,
			    const struct answer_part *part)
{
	const struct section *s = &a->sections->v[part->first];
	size_t files = 0;

	EACH (each, *a->sections)
		files += (each->flags & SECTION_ONE_FILE) != 0;
	/* A file that is alone in its answer was simply read. */
	if (part->place.locator || (part->end == part->first + 1 &&
				    s->flags & SECTION_ONE_FILE && files > 1))
		return (struct input){ SOURCE_TOOL, s->tool };
	return (struct input){ 0 };
}
