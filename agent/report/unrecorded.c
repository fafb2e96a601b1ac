/* Judges what an agent runs, but the record does not hold: from the disk. */
#include "agent/report/judge.h"

#include <errno.h>
#include <fcntl.h>

#include "agent/pack/outside.h"
#include "agent/store/select.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/target.h"

#define TARGET_MAX (16 * MIB)

static struct finding finding_on_disk(const struct judge *j,
				      const struct hit *hit, const char *file)
{
	struct finding f = finding_of_hit(hit, file);

	if (j->out->confined)
		str_set(&f.text, NULL);
	return f;
}

/* An item is judged in its own right, with the origins of its lines. */
static bool is_recorded(struct store *s, const char *path)
{
	char *real = path_real(path);
	struct version v = { 0 };
	struct version_files files = { 0 };
	bool is = (version_at_path(s, real, &v) ||
		   select_enclosing(s, real, &v)) &&
		  v.change != CHANGE_REMOVED;

	if (is && v.kind == KIND_SKILL)
		is = path_below(real, v.path) &&
		     version_read_files(s, &v, &files) == 0 &&
		     tree_find(&files.tree, path_below(real, v.path));
	version_files_release(&files);
	version_release(&v);
	free(real);
	return is;
}

static void judge_target(struct judge *j, const struct tree_file *link,
			 const struct target_part *part)
{
	char *file = xformat("%s%s", link->path, part->path + part->top);
	struct buf bytes = { 0 };

	if (file_read(part->path, &bytes, TARGET_MAX) < 0) {
		judge_skip(j, file, file_read_error(errno));
	} else {
		const struct hits *hits =
			judge_search(j, file, buf_span(&bytes));

		EACH (hit, *hits) {
			struct finding f = finding_on_disk(j, hit, file);

			judge_whole_file(j, link, &f);
		}
	}
	buf_release(&bytes);
	free(file);
}

static bool is_latest(struct store *s, const struct version *v)
{
	struct version next;
	bool is = !version_next(s, v, &next);

	version_release(&next);
	return is;
}

void judge_link(struct judge *j, const struct tree_file *link)
{
	struct judge_cache *c = j->out->cache;
	struct link_target target;
	char *path, *real;

	if (!is_latest(j->out->store, j->skill)) {
		judge_skip(j, link->path,
			   "it is a link, and what it led to is not on record");
		return;
	}
	if (!c->ignore) {
		c->ignore = xcalloc(1, sizeof(*c->ignore));
		c->ignore_failed =
			ignore_load(c->ignore, j->out->rules_dir) < 0;
	}
	if (c->ignore_failed) {
		judge_skip(j, link->path, "the rules for links have a fault");
		return;
	}
	path = version_file_path(j->skill, link->path);
	real = path_real(path);
	target_list(&target, c->ignore, real);
	EACH (part, target.parts)
		if (S_ISREG(part->mode) && !judge_is_late(j) &&
		    !ignore_credential_name(c->ignore, path_base(link->path)) &&
		    !ignore_credential_file(c->ignore, AT_FDCWD, part->path,
					    false) &&
		    !is_recorded(j->out->store, part->path))
			judge_target(j, link, part);
	if (target.problem)
		judge_skip(j, link->path, target.problem);
	target_release(&target);
	free(real);
	free(path);
}

struct plugin_judge {
	struct findings *out;
	int64_t install;
	struct strings others; /* the paths of files that are no hooks */
};

/* The files of one plugin come in a row. */
static const struct version *stand_in(struct judge_cache *c,
				      const struct outside_file *f)
{
	struct version *v =
		c->plugins.n ? c->plugins.v[c->plugins.n - 1] : NULL;

	if (v && str_eq(v->path, f->folder))
		return v;
	v = xmalloc(sizeof(*v));
	*v = (struct version){ .kind = KIND_SKILL,
			       .name = xstrdup(f->plugin),
			       .path = xstrdup(f->folder),
			       .logical_path = xstrdup(f->folder) };
	PUSH(c->plugins, v);
	return v;
}

static void set_plugin(struct judge *j, struct finding *f,
		       const struct outside_file *file, const struct hit *hit)
{
	struct shipment shipment = { 0 };
	struct plugin_hit wanted = { .id = f->id, .file = f->file };
	struct lines lines;

	lines_init(&lines, file->content);
	EACH (number, hit->lines)
		PUSH(wanted.lines, span_dup(span_trim(lines.v[*number - 1])));
	if (file->pack)
		shipment = shipment_of_file(&j->out->cache->shipments,
					    file->pack, &wanted);
	f->from.arrival = ARRIVAL_INSTALL;
	if (shipment.revision)
		provenance_set_pack(&f->from, shipment);
	strings_release(&wanted.lines);
	lines_release(&lines);
}

static void judge_plugin_file(void *context, const struct outside_file *file)
{
	struct plugin_judge *p = context;
	const char *name = path_below(file->path, file->folder);
	const struct hits *hits;
	struct judge j;

	if (p->install && (!file->pack || file->pack->install != p->install))
		return;
	if (span_ends(span_of(name), ".md") &&
	    is_recorded(p->out->store, file->path))
		return;
	strings_add(file->hook ? &p->out->plugin_files : &p->others,
		    file->path);
	judge_init(&j, p->out, stand_in(p->out->cache, file));
	hits = judge_search(&j, name, file->content);
	EACH (hit, *hits) {
		struct finding f = finding_on_disk(&j, hit, name);

		set_plugin(&j, &f, file, hit);
		if (hit->rule->judges_existing &&
		    !(f.from.pack.source &&
		      strings_match(&hit->rule->trusted, f.from.pack.source)))
			judge_add(&j, &f, NULL, span_of(""));
		else
			finding_release(&f);
	}
	judge_release(&j);
}

void findings_add_plugins(struct findings *f, const struct pack *only)
{
	struct plugin_judge p = { f, .install = only ? only->install : 0 };
	struct strings partial = { 0 };

	outside_each(f->store, f->rules_dir, judge_plugin_file, &p, &partial);
	EACH (folder, partial)
		if (!only || str_eq(*folder, only->folder))
			PUSH(f->unexamined,
			     xformat("%s: a hook or script is unreadable, or "
				     "over the limit of 1 MiB",
				     *folder));
	EACH (path, p.others)
		strings_add(&f->plugin_files, *path);
	strings_release(&p.others);
	strings_release(&partial);
}
