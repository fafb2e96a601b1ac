#include "agent/rebuild/successor.h"

#include "agent/rebuild/replaced_lines.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/fence.h"
#include "scanner/text/plain.h"
#include "scanner/tree/frontmatter.h"

struct line {
	struct span text;
	struct line_id from; /* its version is 0 if the line counts as ours */
	bool put_back;
};

/* One file, on its way to being clean. */
struct cleaner {
	struct successor *s;
	const struct file_view *sheet;
	struct replaced_lines replaced_lines;
	struct table stays; /* the text of the clean lines */
	VEC(struct line) out;
	bool after_cut; /* a line has gone, and nothing has come since */

	/* The code block in hand: */
	struct fence fence;
	size_t cuts;
	size_t opened, opened_out; /* where, in the sheet and in `out` */
};

static bool is_blank(struct span line)
{
	return !span_trim(line).n;
}

/* A cut leaves no two blank lines together. */
static void add(struct cleaner *c, struct line line)
{
	if (is_blank(line.text) && c->after_cut &&
	    (!c->out.n || is_blank(c->out.v[c->out.n - 1].text)))
		return;
	c->after_cut = false;
	/* It belongs to the file, whichever line comes first. */
	if (span_starts(line.text, UTF8_MARK))
		line.text = span_skip(line.text, strlen(UTF8_MARK));
	PUSH(c->out, line);
}

static void keep(struct cleaner *c, size_t i)
{
	struct line line = { .text = c->sheet->lines.v[i] };

	if (!c->sheet->stained[i])
		line.from = file_view_first_written(c->sheet, i);
	add(c, line);
}

static void put_back(void *context, const struct file_view *sheet, size_t i)
{
	struct cleaner *c = context;
	struct span text = sheet->lines.v[i];

	/* A sentence that is elsewhere in the file was only moved. */
	if (span_has(span_trim(text), " ") &&
	    table_get(&c->stays, span_trim(text)))
		return;
	add(c, (struct line){ text, file_view_first_written(sheet, i), true });
	EACH (f, sheet->page->state.tree)
		if (!tree_find(&c->s->revoked_lines->page->state.tree,
			       f->path) &&
		    !strings_has(&c->s->known, f->path))
			strings_add(&c->s->known, f->path);
}

static void cut(struct cleaner *c, size_t i)
{
	table_add(&c->s->removed, span_trim(c->sheet->lines.v[i]));
	c->after_cut = true;
	c->cuts += !is_blank(c->sheet->lines.v[i]);
	replaced_lines_by(&c->replaced_lines, c->sheet, i);
}

/* Fences go once they hold nothing, or only what is older than they are. */
static bool is_hollow(const struct cleaner *c, size_t closed)
{
	int64_t fenced = file_view_first_written(c->sheet, c->opened).version;
	bool stained = false;

	for (size_t i = c->opened; i <= closed; i++)
		stained |= c->sheet->stained[i];
	for (size_t i = c->opened_out + 1; i < c->out.n; i++) {
		const struct line *line = &c->out.v[i];

		if (!is_blank(line->text) &&
		    (!line->put_back || line->from.version >= fenced))
			return false;
	}
	return stained;
}

static void close_block(struct cleaner *c, size_t i)
{
	size_t n = c->opened_out;

	if (!is_hollow(c, i)) {
		c->s->torn += c->cuts > 0;
		keep(c, i);
		return;
	}
	for (size_t at = n + 1; at < c->out.n; at++)
		if (c->out.v[at].put_back)
			c->out.v[n++] = c->out.v[at];
	c->out.n = n;
	c->after_cut = true;
}

/* What makes the file a skill of this name, wherever it was copied from. */
static bool is_frame(const struct cleaner *c, size_t i, size_t body)
{
	const struct version *v = &c->sheet->page->version;
	struct span line = span_trim(c->sheet->lines.v[i]);

	return i + 1 < body &&
	       (!i || i + 2 == body ||
		(span_starts(line, "name:") &&
		 span_is(span_trim(span_skip(line, strlen("name:"))),
			 v->declared ? v->declared : v->name)));
}

static size_t body_of(const struct file_view *sheet, const char *path)
{
	struct frontmatter front = { 0 };
	size_t body;

	if (str_eq(path, SKILL_FILE))
		frontmatter_parse(&front, buf_span(&sheet->bytes));
	body = front.body;
	frontmatter_release(&front);
	return body;
}

static void clean_lines(struct cleaner *c, const char *path)
{
	const struct file_view *sheet = c->sheet;
	size_t body = body_of(sheet, path);

	for (size_t i = 0; i < sheet->lines.n; i++)
		if (!sheet->stained[i])
			table_add(&c->stays, span_trim(sheet->lines.v[i]));
	for (size_t i = 0; i < sheet->lines.n; i++) {
		bool fence = fence_applies(path) &&
			     fence_next(&c->fence, sheet->lines.v[i]);

		if (fence && c->fence.n) {
			c->cuts = 0;
			c->opened = i;
			c->opened_out = c->out.n;
		}
		if (fence && !c->fence.n)
			close_block(c, i);
		else if (fence || !sheet->stained[i] || is_frame(c, i, body))
			keep(c, i);
		else
			cut(c, i);
	}
	while (c->after_cut && c->out.n &&
	       is_blank(c->out.v[c->out.n - 1].text))
		c->out.n--;
}

static void add_file(struct successor *s, const struct tree_file *f,
		     struct file_map map)
{
	tree_add(&s->tree, f);
	PUSH(s->map, map);
}

/* A file of which nothing is left goes, unless it is the SKILL.md. */
static void finish_file(struct cleaner *c, struct tree_file f)
{
	struct successor *s = c->s;
	struct file_map map = { 0 };
	struct buf text = { 0 }, saved = { 0 };

	EACH (line, c->out) {
		if (text.n && text.p[text.n - 1] != '\n')
			buf_addc(&text, '\n');
		buf_add(&text, line->text);
		file_map_add(&map, line->from.version ? BIRTH_KEPT : BIRTH_NEW,
			     1, line->from);
		if (!is_blank(line->text))
			++*(line->put_back ? &s->put_back : &s->kept);
	}
	if (c->sheet->revoked_lines) {
		f.type = TREE_FILE;
		f.link = NULL;
		plain_encode(&saved, buf_span(&text),
			     buf_span(&c->sheet->bytes));
		f.size = (int64_t)saved.n;
		f.hash = plan_content(s->plan, buf_span(&saved));
	}
	if (!c->sheet->revoked_lines || !is_blank(buf_span(&text)) ||
	    str_eq(f.path, SKILL_FILE))
		add_file(s, &f, map);
	else
		free(map.v);
	buf_release(&text);
	buf_release(&saved);
}

static void clean_file(struct successor *s, const struct file_view *sheet)
{
	const struct tree_file *f = file_view_file(sheet);
	struct cleaner c = { .s = s, .sheet = sheet };

	c.replaced_lines =
		(struct replaced_lines){ .revoked_lines = s->revoked_lines,
					 .take = put_back,
					 .context = &c };
	clean_lines(&c, f->path);
	s->torn += c.cuts && c.out.n && !fence_applies(f->path) &&
		   (f->mode & 0111 || span_starts(c.out.v[0].text, "#!"));
	finish_file(&c, *f);
	replaced_lines_release(&c.replaced_lines);
	table_release(&c.stays, NULL);
	free(c.out.v);
}

/* Marks the versions that wrote the stained lines, or were revoked by name. */
static void find_culprits(struct successor *s, struct map *culprits)
{
	const struct version_view *p = s->revoked_lines->page;

	EACH (c, s->revoked_lines->charges) {
		const struct source_spec *source_spec =
			&(*c)->revoke_check.source_spec;

		if (source_spec->skill == p->version.skill &&
		    source_spec->version)
			*map_at(culprits, (uint64_t)source_spec->version) = 1;
	}
	EACH (f, p->state.tree) {
		const struct file_view *sheet = revoked_lines_view(
			s->revoked_lines, p->version.number, f->path);

		for (size_t i = 0; i < sheet->lines.n; i++) {
			s->before += !is_blank(sheet->lines.v[i]);
			if (sheet->stained[i])
				*map_at(culprits,
					(uint64_t)file_view_first_written(sheet,
									  i)
						.version) = 1;
		}
	}
}

/*
 * A program, an image or a link has no lines to judge. If it came with stained
 * ones, it goes back to what it was. A skill that was found did not come at
 * once.
 */
static const struct file_view *unstain_whole(struct successor *s,
					     const struct file_view *sheet,
					     const struct map *culprits)
{
	const char *path = view_file(sheet->page, sheet->file);

	for (int64_t n = sheet->page->version.number;
	     n && sheet && !sheet->lines.n; n--) {
		const struct file_view *then, *before;

		if (!map_get(culprits, (uint64_t)n))
			continue;
		then = revoked_lines_view(s->revoked_lines, n, path);
		before = revoked_lines_view(s->revoked_lines, n - 1, path);
		if (then && then->page->version.change != CHANGE_FOUND &&
		    tree_same_file(file_view_file(then), file_view_file(sheet)))
			sheet = before;
	}
	return sheet;
}

void successor_make(struct successor *s)
{
	const struct version_view *p = s->revoked_lines->page;
	struct map culprits = { 0 };

	find_culprits(s, &culprits);
	EACH (f, p->state.tree) {
		const struct file_view *sheet = unstain_whole(
			s,
			revoked_lines_view(s->revoked_lines, p->version.number,
					   f->path),
			&culprits);

		strings_add(&s->known, f->path);
		if (sheet && !sheet->banned)
			clean_file(s, sheet);
	}
	map_release(&culprits);
}

void successor_release(struct successor *s)
{
	tree_release(&s->tree);
	linemap_release(&s->map);
	table_release(&s->removed, NULL);
	strings_release(&s->known);
}
