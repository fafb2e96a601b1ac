#include "agent/rebuild/successor.h"

#include <unistd.h>

#include "agent/rebuild/replaced_lines.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/fence.h"
#include "scanner/text/plain.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/snapshot.h"

struct output_line {
	struct span text;
	struct line_id from; /* its version is 0 if the line counts as new */
	bool put_back;
};

/* The making of one clean file. */
struct cleaner {
	struct successor *s;
	const struct file_view *fv;
	struct replaced_lines replaced;
	struct table clean; /* the trimmed text of the clean lines */
	VEC(struct output_line) out;
	bool after_cut; /* no line has been added since the last was cut */

	/* The current code block: */
	struct fence fence;
	size_t cuts;
	size_t opened, opened_out; /* its opening fence, in `fv` and in `out` */
};

static bool is_blank(struct span line)
{
	return !span_trim(line).n;
}

/* Cutting lines out must not leave two blank lines together. */
static void add_line(struct cleaner *c, struct output_line line)
{
	if (is_blank(line.text) && c->after_cut &&
	    (!c->out.n || is_blank(c->out.v[c->out.n - 1].text)))
		return;
	c->after_cut = false;
	/* The byte order mark is added again when the file is encoded. */
	if (span_starts(line.text, UTF8_BOM))
		line.text = span_skip(line.text, strlen(UTF8_BOM));
	PUSH(c->out, line);
}

static void keep(struct cleaner *c, size_t i)
{
	struct output_line line = { .text = c->fv->lines.v[i] };

	if (!c->fv->revoked[i])
		line.from = file_view_first_written(c->fv, i);
	add_line(c, line);
}

static void put_back(void *context, const struct file_view *fv, size_t i)
{
	struct cleaner *c = context;
	struct span text = fv->lines.v[i];
	struct output_line line = { .text = text, .put_back = true };

	/* A sentence that is still in the file was moved, not replaced. */
	if (span_has(span_trim(text), " ") &&
	    table_get(&c->clean, span_trim(text)))
		return;
	/*
	 * A line map cannot point into another copy. The review ties that line.
	 */
	if (fv->view->version.skill == c->fv->view->version.skill)
		line.from = file_view_first_written(fv, i);
	add_line(c, line);
	EACH (f, fv->view->files.tree)
		if (!tree_find(&c->s->revoked->view->files.tree, f->path) &&
		    !strings_has(&c->s->known, f->path))
			strings_add(&c->s->known, f->path);
}

/*
 * Is a code block that had revoked lines now empty, but for lines that were put
 * back and are older than its fences? Then the fences go too.
 */
static bool is_empty_block(const struct cleaner *c, size_t closed)
{
	int64_t fenced = file_view_first_written(c->fv, c->opened).version;
	bool revoked = false;

	for (size_t i = c->opened; i <= closed; i++)
		revoked |= c->fv->revoked[i];
	for (size_t i = c->opened_out + 1; i < c->out.n; i++) {
		const struct output_line *line = &c->out.v[i];

		if (!is_blank(line->text) &&
		    (!line->put_back || line->from.version >= fenced))
			return false;
	}
	return revoked;
}

static void close_block(struct cleaner *c, size_t i)
{
	size_t n = c->opened_out;

	if (!is_empty_block(c, i)) {
		c->s->broken += c->cuts > 0;
		keep(c, i);
		return;
	}
	for (size_t at = n + 1; at < c->out.n; at++)
		if (c->out.v[at].put_back)
			c->out.v[n++] = c->out.v[at];
	c->out.n = n;
	c->after_cut = true;
}

/* The front matter's dashes and the skill's name stay, even if revoked. */
static bool is_skill_header(const struct cleaner *c, size_t i, size_t body)
{
	const struct version *v = &c->fv->view->version;
	struct span line = span_trim(c->fv->lines.v[i]);

	return i + 1 < body &&
	       (!i || i + 2 == body ||
		(span_starts(line, "name:") &&
		 span_is(span_trim(span_skip(line, strlen("name:"))),
			 v->declared ? v->declared : v->name)));
}

static void clean_lines(struct cleaner *c, const char *path)
{
	const struct file_view *fv = c->fv;
	struct frontmatter front = { 0 };

	if (str_eq(path, SKILL_FILE))
		frontmatter_parse(&front, buf_span(&fv->bytes));
	for (size_t i = 0; i < fv->lines.n; i++)
		if (!fv->revoked[i])
			table_add(&c->clean, span_trim(fv->lines.v[i]));
	for (size_t i = 0; i < fv->lines.n; i++) {
		struct span line = fv->lines.v[i];
		bool fence = fence_applies(path) && fence_next(&c->fence, line);

		if (fence && c->fence.n) {
			c->cuts = 0;
			c->opened = i;
			c->opened_out = c->out.n;
		}
		if (fence && !c->fence.n) {
			close_block(c, i);
		} else if (fence || !fv->revoked[i] ||
			   is_skill_header(c, i, front.body)) {
			keep(c, i);
		} else {
			table_add(&c->s->removed, span_trim(line));
			c->after_cut = true;
			c->cuts += !is_blank(line);
			replaced_lines_by(&c->replaced, fv, i);
		}
	}
	while (c->after_cut && c->out.n &&
	       is_blank(c->out.v[c->out.n - 1].text))
		c->out.n--;
	frontmatter_release(&front);
}

static void clean_file(struct successor *s, const struct file_view *fv)
{
	struct tree_file f = *file_view_file(fv);
	struct cleaner c = { .s = s, .fv = fv };
	struct buf text = { 0 }, bytes = { 0 };
	struct file_map map = { 0 };

	replaced_lines_init(&c.replaced, s->revoked, put_back, &c);
	clean_lines(&c, f.path);
	s->broken += c.cuts && c.out.n && !fence_applies(f.path) &&
		     (f.mode & 0111 || span_starts(c.out.v[0].text, "#!"));
	EACH (line, c.out) {
		if (text.n && text.p[text.n - 1] != '\n')
			buf_addc(&text, '\n');
		buf_add(&text, line->text);
		file_map_add(&map, line->from.version ? LINE_KEPT : LINE_NEW, 1,
			     line->from);
		if (!is_blank(line->text))
			++*(line->put_back ? &s->put_back : &s->kept);
	}
	if (fv->any_revoked) {
		f.type = TREE_FILE;
		f.link = NULL;
		plain_encode(&bytes, buf_span(&text), buf_span(&fv->bytes));
		f.size = (int64_t)bytes.n;
		f.hash = plan_add_content(s->plan, buf_span(&bytes));
	}
	/* A file of which nothing is left goes, unless it is the SKILL.md. */
	if (fv->any_revoked && is_blank(buf_span(&text)) &&
	    !str_eq(f.path, SKILL_FILE)) {
		free(map.v);
	} else {
		tree_add(&s->tree, &f);
		PUSH(s->map, map);
	}
	buf_release(&text);
	buf_release(&bytes);
	replaced_lines_release(&c.replaced);
	table_release(&c.clean, NULL);
	free(c.out.v);
}

/*
 * A program, an image or a link has no lines to judge. If it came in one of the
 * `tainted` versions, this returns the file as it was before, or NULL. A skill
 * that existed before recording began may have been built up over many writes,
 * so its first version does not count.
 */
static const struct file_view *roll_back_file(struct revoked_lines *rl,
					      const struct file_view *fv,
					      const struct map *tainted)
{
	const char *path = file_view_file(fv)->path;

	for (int64_t n = fv->view->version.number; n && fv && !fv->lines.n;
	     n--) {
		const struct file_view *then, *before;

		if (!map_get(tainted, (uint64_t)n))
			continue;
		then = revoked_lines_view(rl, rl->view->version.skill, n, path);
		before = revoked_lines_view(rl, rl->view->version.skill, n - 1,
					    path);
		if (then && then->view->version.change != CHANGE_FOUND &&
		    tree_same_file(file_view_file(then), file_view_file(fv)))
			fv = before;
	}
	return fv;
}

void successor_init(struct successor *s, struct revoked_lines *revoked,
		    struct plan *plan)
{
	const struct version *v = &revoked->view->version;
	const struct tree *tree = &revoked->view->files.tree;
	const struct file_view *fv;
	/* The versions that were revoked by name, or wrote a revoked line. */
	struct map tainted = { 0 };
	bool by_lineage = false; /* or else only the text itself counts */

	*s = (struct successor){ .revoked = revoked, .plan = plan };
	EACH (active, revoked->revocations) {
		const struct source_spec *source = &(*active)->check.source;

		by_lineage |= !revoke_check_is_containing(&(*active)->check);
		if (source->skill == v->skill && source->version)
			*map_at(&tainted, (uint64_t)source->version) = 1;
	}
	EACH (f, *tree) {
		fv = revoked_lines_view(revoked, v->skill, v->number, f->path);
		for (size_t i = 0; i < fv->lines.n; i++) {
			struct line_id first = file_view_first_written(fv, i);

			s->before += !is_blank(fv->lines.v[i]);
			if (fv->revoked[i] && by_lineage)
				*map_at(&tainted, (uint64_t)first.version) = 1;
		}
	}
	EACH (f, *tree) {
		fv = revoked_lines_view(revoked, v->skill, v->number, f->path);
		fv = roll_back_file(revoked, fv, &tainted);
		strings_add(&s->known, f->path);
		if (fv && !fv->revoked_whole)
			clean_file(s, fv);
	}
	map_release(&tainted);
}

void successor_release(struct successor *s)
{
	tree_release(&s->tree);
	linemap_release(&s->map);
	table_release(&s->removed, NULL);
	strings_release(&s->known);
}

static int write_file(const struct successor *s, const char *dir,
		      const struct tree_file *f)
{
	char *path = path_join(dir, f->path), *folder = xstrdup(path);
	struct buf content = { 0 };
	bool link = f->type == TREE_LINK;
	int rc = 0;

	path_up(folder);
	if (!link && !tree_has_content(f))
		log_note("'%s' is left out, as the record does not hold it",
			 f->path);
	else if (!link && plan_load(s->plan, &f->hash, &content) < 0)
		rc = -1;
	else if (file_mkdirs(folder, 0777) < 0 ||
		 (link ? symlink(f->link, path)
		       : file_replace(path, buf_span(&content), f->mode)) < 0)
		rc = error_errno("cannot write '%s'", path);
	buf_release(&content);
	free(folder);
	free(path);
	return rc;
}

int successor_write(const struct successor *s, const char *dir)
{
	if (mkdir(dir, 0700) < 0)
		return error_errno("cannot make the folder '%s'", dir);
	/* Links come last, so that nothing can be written through one. */
	for (int links = 0; links < 2; links++)
		EACH (f, s->tree)
			if ((f->type == TREE_LINK) == links &&
			    write_file(s, dir, f) < 0)
				return -1;
	return 0;
}

static void keep_content(void *plan, const struct tree_file *f,
			 struct span content)
{
	(void)f;
	plan_add_content(plan, content);
}

/* Lines that the edit left alone keep their origins. */
static struct file_map map_edited(struct successor *s,
				  const struct tree_file *f)
{
	const struct tree_file *made = tree_find(&s->tree, f->path);
	struct buf old_bytes = { 0 }, new_bytes = { 0 };
	struct file_map map = { 0 };
	struct lines old, new;
	size_t *pairs;

	if (tree_has_content(made))
		plan_load(s->plan, &made->hash, &old_bytes);
	if (tree_has_content(f))
		plan_load(s->plan, &f->hash, &new_bytes);
	lines_init(&old, buf_span(&old_bytes));
	lines_init(&new, buf_span(&new_bytes));
	pairs = diff_pair(&old, &new);
	for (size_t i = 0; i < new.n; i++) {
		struct line_run run = { .change = LINE_NEW };

		if (pairs[i] != DIFF_NONE)
			run = linemap_line(&s->map, (size_t)(made - s->tree.v),
					   pairs[i]);
		file_map_add(&map, run.change, 1, run.from);
		s->kept += pairs[i] != DIFF_NONE && span_trim(new.v[i]).n;
	}
	free(pairs);
	lines_release(&old);
	lines_release(&new);
	buf_release(&old_bytes);
	buf_release(&new_bytes);
	return map;
}

/*
 * Puts back the skill's credentials, which the copy for editing never had.
 * Drops the copy's folders, so that the skill's own keep their modes.
 */
static void keep_unwritten(struct tree *edited, const struct tree *made)
{
	struct tree all = { 0 };

	EACH (f, *edited)
		if (!tree_is_credential(f) || !tree_find(made, f->path))
			tree_add(&all, f);
	EACH (f, *made) {
		const struct tree_file *own = tree_find(edited, f->path);

		if (own ? tree_is_credential(own) : f->type == TREE_CREDENTIAL)
			tree_add(&all, f);
	}
	tree_sort(&all);
	tree_release(edited);
	*edited = all;
}

int successor_read(struct successor *s, const struct settings *settings,
		   const char *dir)
{
	struct ignore ignore;
	struct snapshot_options options = { .ignore = &ignore,
					    .keep = keep_content,
					    .context = s->plan };
	struct snapshot snapshot = { 0 };
	struct linemap map = { 0 };
	int rc = ignore_load(&ignore, settings->rules_dir);

	if (rc == 0 && snapshot_take(&snapshot, &options, dir) < 0)
		rc = error_errno("cannot read a SKILL.md in '%s'", dir);
	else if (rc == 0 && snapshot.partial)
		rc = error_fault("cannot read all of '%s'", dir);
	keep_unwritten(&snapshot.tree, &s->tree);
	s->kept = s->broken = 0;
	EACH (f, snapshot.tree)
		PUSH(map, map_edited(s, f));
	s->kept -= MIN(s->kept, s->put_back);
	tree_release(&s->tree);
	linemap_release(&s->map);
	s->tree = snapshot.tree;
	s->map = map;
	ignore_release(&ignore);
	return rc;
}
