/* Commands that cure a finding. Each is offered only if it cures all of it. */
#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/offer.h"
#include "scanner/session/shell.h"
#include "scanner/tree/listing.h"

/* Each % in the format takes the next path. All are absolute. */
static char *command(const char *format, const char *const *paths)
{
	struct buf out = { 0 }, shown = { 0 };

	for (; *format; format++) {
		struct span path = span_of(*format == '%' ? *paths++ : NULL);
		size_t plain = 0;

		while (plain < path.n && (is_alnum(path.p[plain]) ||
					  is_one_of(path.p[plain], "/._-")))
			plain++;
		if (*format != '%')
			buf_addc(&out, *format);
		else if (plain < path.n)
			shell_quote(&out, path);
		else
			buf_add(&out, path);
	}
	/* What has to be escaped to be shown would not work when pasted. */
	utf8_escape(&shown, buf_span(&out));
	if (shown.n != out.n || span_has(buf_span(&out), "\t"))
		buf_release(&out);
	buf_release(&shown);
	return out.p;
}

#define COMMAND(format, ...) \
	command(format, (const char *const[]){ __VA_ARGS__ })

static char *parent_of(const char *path)
{
	char *dir = xstrdup(path);

	path_up(dir);
	return dir;
}

static bool exists(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0;
}

/* Would the file be offered by that name, from NAME/SKILL.md in that root? */
static bool would_load(const struct offer *o, const struct setting *h,
		       const struct site_root *root, const char *name,
		       bool mended)
{
	struct shelf shelf = { .root = root->path };
	struct skill_file file = *o->item->file;
	struct item item = { .path = path_join(name, SKILL_FILE),
			     .file = &file,
			     .depth = 1,
			     .outer = -1 };
	struct offer then;
	bool loads;

	if (mended)
		file.front.faults &= ~o->faults;
	offer_init(&then, h, root, &shelf, &item);
	loads = then.standing == STANDING_OFFERED &&
		(str_eq(then.name, name) || str_eq(then.alias, name));
	offer_release(&then);
	free(item.path);
	return loads;
}

/* A project's skill stays with the project, and the user's with the user. */
static const struct site_root *best_root(const struct offer *o,
					 const struct setting *h)
{
	const struct site_root *best = NULL;
	size_t most = 0;

	EACH (root, h->roots) {
		size_t shared = 1;

		while (root->path[shared] &&
		       root->path[shared] == o->shelf->root[shared])
			shared++;
		while (root->path[shared] && root->path[shared - 1] != '/')
			shared--;
		/* Of two that are as near, the one that is nearer the top. */
		shared = shared * 2 + !root->project;
		if (!root->plugin && !root->untrusted &&
		    root->layout.flat != FLAT_COMMAND && shared > most) {
			best = root;
			most = shared;
		}
	}
	return best;
}

static char *link_into_root(const struct offer *o, const struct setting *h,
			    const char *name)
{
	const struct site_root *root = best_root(o, h);
	const char *file =
		o->item->linked_file ? o->item->file->path : o->route;
	char *from = parent_of(file),
	     *to = root ? path_join(root->path, name) : NULL;
	char *fix = NULL, *inside = to ? path_join(to, SKILL_FILE) : NULL;

	if (!to || exists(to) || strchr(name, '/') ||
	    !would_load(o, h, root, name, false))
		goto out;
	if (o->item->shape == SHAPE_FLAT || !o->item->depth)
		fix = COMMAND("mkdir -p % && cp % %", to, o->route, inside);
	else if (str_eq(path_base(file), SKILL_FILE) &&
		 root->layout.linked_folder)
		fix = exists(root->path) ? COMMAND("ln -s % %", from, to)
					 : COMMAND("mkdir -p % && ln -s % %",
						   root->path, from, to);
out:
	free(from);
	free(to);
	free(inside);
	return fix;
}

/* Is it a real folder with one name in it? */
static bool is_alone(const char *dir)
{
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct listing names = { 0 };
	bool alone = fd >= 0 && listing_read(&names, fd) == 0 && names.n == 1;

	listing_release(&names);
	file_close(fd);
	return alone;
}

static char *replace_linked_file(const struct offer *o)
{
	const char *real = o->item->file->path;
	char *dir = parent_of(o->route), *target = parent_of(real);
	char *fix = str_eq(path_base(real), SKILL_FILE) && o->item->depth &&
				    is_alone(dir)
			    ? COMMAND("rm % && rmdir % && ln -s % %", o->route,
				      dir, target, dir)
			    : COMMAND("cp --remove-destination % %", real,
				      o->route);

	free(dir);
	free(target);
	return fix;
}

static char *rename_file(const struct offer *o)
{
	char *dir = parent_of(o->route), *to = path_join(dir, SKILL_FILE);
	char *fix = exists(to) ? NULL : COMMAND("mv % %", o->route, to);

	free(dir);
	free(to);
	return fix;
}

static char *mend_text(const struct offer *o)
{
	const struct skill_file *f = o->item->file;
	char *format = NULL, *fix;

	if (o->faults == 1U << FAULT_BOM)
		format = xstrdup("LC_ALL=C sed -i '1s/^\\xef\\xbb\\xbf//' %");
	else if (o->faults == 1U << FAULT_LATE)
		format = xstrdup("sed -i '/---/,$!d; 0,/---/s/^\\s*//' %");
	else if (o->faults == 1U << FAULT_COLON)
		format = xformat(
			"sed -i -E '2,%zus/^(\\w[^:]*): +([^\"'\\''|>[{ "
			"].*:(\\s.*)?)$/\\1: >-\\n \\2/' %%",
			f->front.body - 1);
	else if (o->faults == 1U << FAULT_UTF16)
		format = xstrdup(
			"iconv -f UTF-16 -t UTF-8 -o %.utf8 % && mv %.utf8 %");
	fix = format ? COMMAND(format, f->path, f->path, f->path, f->path)
		     : NULL;
	free(format);
	return fix;
}

char *offer_fix(const struct offer *o, const struct setting *h,
		const char *name)
{
	bool miscased = o->item->shape == SHAPE_MISCASED;
	bool linked =
		o->root && o->item->linked_file && !o->root->layout.linked_file;

	if (!o->item->file || (o->root && o->root->untrusted))
		return NULL;
	if (o->standing >= STANDING_MISPLACED)
		return link_into_root(o, h, name);
	if (o->standing != STANDING_BROKEN ||
	    miscased + linked + (o->faults != 0) != 1 ||
	    !would_load(o, h, o->root, name, true))
		return NULL;
	return miscased ? rename_file(o)
	       : linked ? replace_linked_file(o)
			: mend_text(o);
}

char *offer_compare(const struct offer *a, const struct offer *b)
{
	bool folders =
		a->item->shape != SHAPE_FLAT && b->item->shape != SHAPE_FLAT;
	char *left = parent_of(a->route), *right = parent_of(b->route);
	char *result = folders ? COMMAND("diff -ru % %", left, right)
			       : COMMAND("diff -u % %", a->route, b->route);

	free(left);
	free(right);
	return result;
}
