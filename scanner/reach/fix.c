/*
 * Commands that cure a finding. Each is offered only if it cures all of it.
 * Several harnesses may get the same one, or two for one file, so each must be
 * harmless when it has run before, or after another.
 */
#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/load_status.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/listing.h"

/* Each % in the format takes the next word. Paths are absolute. */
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

	return file_lstat(path, &st) == 0;
}

/* Would the file be offered by that name, from NAME/SKILL.md in that root? */
static bool would_load(const struct load_status *o,
		       const struct harness_config *h,
		       const struct harness_root *root, const char *name,
		       bool mended)
{
	struct root_listing listing = { .root = root->path };
	struct skill_file file = *o->item->file;
	struct item item = { .path = path_join(name, SKILL_FILE),
			     .file = &file,
			     .depth = 1,
			     .outer = -1 };
	struct load_status then;
	bool loads;

	if (mended)
		file.front.faults &= ~o->faults;
	load_status_init(&then, h, root, &listing, &item);
	loads = then.state == LOAD_OFFERED &&
		(str_eq(then.name, name) || str_eq(then.alias, name));
	load_status_release(&then);
	free(item.path);
	return loads;
}

/* How many leading components two absolute paths have in common. */
static size_t shared_depth(const char *a, const char *b)
{
	struct span left = span_of(a), right = span_of(b), x, y;
	size_t depth = 0;

	while (span_cut(&left, '/', &x) && span_cut(&right, '/', &y) &&
	       span_eq(x, y))
		depth++;
	return depth;
}

/* A project's skill stays with the project, and the user's with the user. */
static bool is_better(const struct harness_root *a,
		      const struct harness_root *b, const char *from)
{
	size_t near_a = shared_depth(a->path, from);
	size_t near_b = shared_depth(b->path, from);

	if (near_a != near_b)
		return near_a > near_b;
	if (a->project != b->project)
		return !a->project;
	return a->project &&
	       shared_depth(a->path, a->path) < shared_depth(b->path, b->path);
}

/* Not if a file or a broken link has the root's name. */
static bool takes_skills(const struct harness_root *root)
{
	struct stat st;

	if (root->plugin || root->untrusted ||
	    root->layout.flat == FLAT_COMMAND)
		return false;
	return !exists(root->path) ||
	       (file_stat(root->path, &st) == 0 && S_ISDIR(st.st_mode));
}

static const struct harness_root *best_root(const struct load_status *o,
					    const struct harness_config *h)
{
	const struct harness_root *best = NULL;

	EACH (root, h->roots)
		if (takes_skills(root) &&
		    (!best || is_better(root, best, o->listing->root)))
			best = root;
	return best;
}

static char *copy_file(const char *file, const char *to)
{
	char *inside = path_join(to, SKILL_FILE);
	char *fix = COMMAND("[ -e % ] || { mkdir -p % && cp % %; }", inside, to,
			    file, inside);

	free(inside);
	return fix;
}

/* A project's link is relative, so that it works in every checkout. */
static char *link_folder(const char *file, const struct harness_root *root,
			 const char *to)
{
	const char *options = root->project ? "-sr" : "-s";
	char *from = parent_of(file), *fix;

	if (exists(root->path))
		fix = COMMAND("[ -e % ] || ln % % %", to, options, from, to);
	else
		fix = COMMAND("[ -e % ] || { mkdir -p % && ln % % %; }", to,
			      root->path, options, from, to);
	free(from);
	return fix;
}

static char *bring_into_root(const struct load_status *o,
			     const struct harness_config *h, const char *name)
{
	const struct harness_root *root = best_root(o, h);
	const char *file =
		o->item->linked_file ? o->item->file->path : o->route;
	char *to, *fix = NULL;

	if (!root || strchr(name, '/') || !would_load(o, h, root, name, false))
		return NULL;
	to = path_join(root->path, name);
	if (exists(to))
		fix = NULL;
	else if (o->item->shape == SHAPE_FLAT || !o->item->depth)
		fix = copy_file(o->route, to);
	else if (str_eq(path_base(file), SKILL_FILE) &&
		 root->layout.linked_folder)
		fix = link_folder(file, root, to);
	free(to);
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

static char *replace_linked_file(const struct load_status *o)
{
	const char *real = o->item->file->path;
	char *dir = parent_of(o->route), *target = parent_of(real), *fix;

	/* Once the folder is a link, the same path leads to the real file. */
	if (str_eq(path_base(real), SKILL_FILE) && o->item->depth &&
	    is_alone(dir))
		fix = COMMAND("[ ! -L % ] || { rm % && rmdir % && ln -s % %; }",
			      o->route, o->route, dir, target, dir);
	else
		fix = COMMAND("[ ! -L % ] || cp --remove-destination % %",
			      o->route, real, o->route);
	free(dir);
	free(target);
	return fix;
}

static char *rename_file(const struct load_status *o)
{
	char *dir = parent_of(o->route), *to = path_join(dir, SKILL_FILE);
	char *fix = NULL;

	if (!exists(to))
		fix = COMMAND("[ -e % ] || mv % %", to, o->route, to);
	free(dir);
	free(to);
	return fix;
}

/* To grep -I, UTF-16 is binary. Converting twice would ruin the text. */
static char *convert_to_utf8(const char *path)
{
	char *scratch = xformat("%s.utf8", path), *fix = NULL;

	if (!exists(scratch))
		fix = COMMAND("grep -qI . % || { iconv -f UTF-16 -t UTF-8 "
			      "-o % % && cp % % && rm %; }",
			      path, scratch, path, scratch, path, scratch);
	free(scratch);
	return fix;
}

/* Between the two --- lines, "key: a: b" becomes a folded scalar. */
#define FOLD_VALUES                                      \
	"sed -i -E '0,/---/b; /^---\\s*$/,$b; "          \
	"s/^(\\w[^:]*): +([^\"'\\''|>[{ ].*:(\\s.*)?)$/" \
	"\\1: >-\\n \\2/' %"

static char *mend_text(const struct load_status *o)
{
	const struct skill_file *f = o->item->file;

	switch (o->faults) {
	case 1U << FAULT_BOM:
		return COMMAND("LC_ALL=C sed -i '1s/^\\xef\\xbb\\xbf//' %",
			       f->path);
	case 1U << FAULT_LATE:
		return COMMAND("sed -i '/---/,$!d; 0,/---/s/^\\s*//' %",
			       f->path);
	case 1U << FAULT_COLON:
		return COMMAND(FOLD_VALUES, f->path);
	case 1U << FAULT_UTF16:
		return convert_to_utf8(f->path);
	default:
		return NULL;
	}
}

char *load_status_fix(const struct load_status *o,
		      const struct harness_config *h, const char *name)
{
	bool miscased, linked;

	if (!o->item->file || (o->root && o->root->untrusted))
		return NULL;
	if (!o->root || o->state == LOAD_MISPLACED)
		return bring_into_root(o, h, name);
	miscased =
		o->item->shape == SHAPE_MISCASED && !o->root->layout.any_case;
	linked = o->item->linked_file && !o->root->layout.linked_file;
	if (o->state != LOAD_BROKEN ||
	    miscased + linked + (o->faults != 0) != 1 ||
	    !would_load(o, h, o->root, name, true))
		return NULL;
	if (miscased)
		return rename_file(o);
	return linked ? replace_linked_file(o) : mend_text(o);
}

char *load_status_compare(const struct load_status *a,
			  const struct load_status *b)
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
