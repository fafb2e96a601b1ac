#include "agent/enforce/busy.h"

#include <fts.h>

#include "agent/store/copy.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"
#include "scanner/os/process_list.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/git_index.h"

/* A lock that no process of git is seen to hold is stale after this long. */
#define LOCK_LIFETIME MINUTE

#define LATELY MINUTE	  /* only files changed since are tested for writers */
#define ENTRIES_MAX 20000 /* that are looked at in one folder */

#define SHELLS "sh bash dash zsh ksh"

/* Words in the name of a script that may be writing items. */
#define UPDATERS                                                           \
	"bootstrap install installer reinstall setup sync update updater " \
	"upgrade"

/* Commands that leave the work tree alone. Editors keep some running. */
#define GIT_READERS                                                           \
	"annotate archive blame cat-file check-attr check-ignore credential " \
	"credential-cache--daemon daemon diff difftool diff-tree fetch "      \
	"for-each-ref fsck fsmonitor--daemon gc grep gui help index-pack "    \
	"log ls-files ls-remote maintenance pack-objects push reflog "        \
	"repack rev-list rev-parse shortlog show status upload-pack"
#define GIT_VALUED "-C -c --git-dir --work-tree --namespace --config-env"

void busy_init(struct busy *b, const struct settings *settings, struct store *s)
{
	*b = (struct busy){ .settings = settings, .store = s };
}

static void actor_release(struct actor *a)
{
	free(a->name);
	free(a->cwd);
	action_release(&a->action);
	git_layout_release(&a->tree);
}

void busy_release(struct busy *b)
{
	EACH (a, b->actors)
		actor_release(a);
	free(b->actors.v);
	packs_release(&b->packs);
	table_release(&b->writes, free);
}

/* Returns false if this run of git changes no work tree. */
static bool describe_git(struct actor *a, const struct strings *argv)
{
	size_t i = 1;

	while (i < argv->n && argv->v[i][0] == '-')
		i += str_in(argv->v[i], GIT_VALUED) ? 2 : 1;
	if (i >= argv->n || str_in(argv->v[i], GIT_READERS) ||
	    span_starts(span_of(argv->v[i]), "remote"))
		return false;
	a->git = true;
	a->all_trees = str_eq(argv->v[i], "worktree");
	/* A clone enters its work tree only when it checks the files out. */
	if (!str_eq(argv->v[i], "clone"))
		git_layout_around(a->cwd, &a->tree);
	return true;
}

/* The index of the script that an interpreter runs; or the end, for none. */
static size_t find_script(const struct strings *argv)
{
	size_t i = 1;

	for (; i < argv->n && argv->v[i][0] == '-'; i++)
		if (argv->v[i][1] != '-' && strchr(argv->v[i], 'c'))
			return argv->n;
	return i;
}

static bool is_updater(const char *script)
{
	for (const char *p = path_base(script); *p; p += *p != '\0') {
		struct span word = { p, strcspn(p, ".-_") };

		if (word.n && span_in(word, UPDATERS))
			return true;
		p += word.n;
	}
	return false;
}

/*
 * Reads a process's arguments as a session's command would be read. The
 * commands in a shell's string are processes of their own while they run.
 */
static void describe_command(struct actor *a, const struct strings *argv)
{
	const char *program = path_base(argv->v[0]);
	bool interprets = str_in(program, SHELLS " node nodejs") ||
			  span_starts(span_of(program), "python");
	size_t first = interprets ? find_script(argv) : 0;
	struct buf line = { 0 };

	a->updates = first && first < argv->n && is_updater(argv->v[first]);
	if (first && first < argv->n && !strchr(argv->v[first], '/'))
		buf_adds(&line, "./");
	for (size_t i = first; i < argv->n; i++) {
		shell_quote(&line, span_of(argv->v[i]));
		buf_addc(&line, ' ');
	}
	shell_describe(&a->action, a->cwd, buf_span(&line));
	str_set(&a->name,
		first < argv->n ? path_base(argv->v[first]) : program);
	buf_release(&line);
}

static bool writes_anywhere(const struct action *action)
{
	EACH (t, action->targets)
		if (str_eq(t->path, "/"))
			return true;
	return false;
}

static void list_actors(struct busy *b)
{
	struct process_list list = { 0 };

	process_list_get(&list, b->settings->patience);
	EACH (p, list) {
		struct actor a = { .cwd = xstrdup(p->cwd),
				   .started = p->started };
		char *name;

		if (!str_eq(path_base(p->argv.v[0]), "git") ||
		    describe_git(&a, &p->argv))
			describe_command(&a, &p->argv);
		if (!a.git && (a.updates || writes_anywhere(&a.action)
				       ? process_is_foreign(p)
				       : !a.action.targets.n)) {
			actor_release(&a);
			continue;
		}
		name = xformat("%.40s (process %ld)", a.name, (long)p->pid);
		free(a.name);
		a.name = name;
		PUSH(b->actors, a);
	}
	process_list_release(&list);
	b->listed = true;
}

static bool overlap(const char *a, const char *b)
{
	return path_below(a, b) || path_below(b, a);
}

static bool git_is_at(const struct actor *a, const struct version *v)
{
	struct git_layout around;
	bool is;

	if (!a->tree.top)
		return false;
	if (overlap(v->path, a->tree.top))
		return true;
	if (!a->all_trees || !git_layout_around(v->path, &around))
		return false;
	is = str_eq(around.common, a->tree.common);
	git_layout_release(&around);
	return is;
}

/*
 * A script or a package may install skills anywhere. It is suspected of an item
 * that was written while it ran, unless it is known to be busy somewhere else.
 */
static bool is_at(const struct actor *a, const struct version *v,
		  const char *area)
{
	bool may_install = a->updates, elsewhere = false;

	EACH (t, a->action.targets) {
		char *real;
		bool at;

		may_install |= t->guess;
		if (t->guess || t->scope == SCOPE_NAMED ||
		    (a->git && !t->folder))
			continue;
		real = path_real(t->path);
		at = overlap(real, area);
		free(real);
		if (at)
			return true;
		elsewhere = true;
	}
	return git_is_at(a, v) ||
	       (may_install && a->started <= v->written + BUSY_QUIET &&
		(!elsewhere || overlap(a->cwd, area)));
}

/* The folder that arrives with the item, or else the item's own path. */
static char *area_of(struct busy *b, const struct version *v)
{
	char *area = NULL, *root;

	if (!b->packs.n)
		packs_latest(b->store, &b->packs);
	EACH (pack, b->packs)
		if (!pack->gone && pack->folder &&
		    path_below(v->path, pack->folder) &&
		    !path_holds_home(pack->folder) &&
		    (!area || path_below(pack->folder, area)))
			str_set(&area, pack->folder);
	if (area)
		return area;
	/* A pack that is still arriving is not on record. */
	root = path_real(v->root);
	area = xstrdup(v->path);
	if (path_below(area, root) && copy_is_in_plugin(b->store, v->skill)) {
		str_set(&area, root);
		path_up(area);
	} else if (path_below(area, root) && !str_eq(area, root)) {
		size_t n = strlen(root) + 1;

		area[n + strcspn(area + n, "/")] = '\0';
	}
	free(root);
	return area;
}

/* What a walk of a file or folder finds. */
struct writes {
	int64_t last; /* the time of the last change */
	bool open;    /* a file that has changed lately is open for writing */
};

static bool is_open_for_write(const char *path)
{
	char *file = filesystem_find_open_for_write(path);
	bool is = file;

	free(file);
	return is;
}

static void note_file(struct writes *w, const FTSENT *e)
{
	int64_t time = clock_ms(e->fts_statp->st_ctim), now = clock_now();

	/* A time in the future says nothing, and must not be waited for. */
	if (time > now)
		return;
	w->last = MAX(w->last, time);
	if (e->fts_info == FTS_F && !w->open && time > now - LATELY)
		w->open = is_open_for_write(e->fts_path);
}

static const struct writes *find_writes(struct busy *b, const char *path)
{
	struct writes *w = table_get(&b->writes, span_of(path));
	char *top[] = { (char *)path, NULL };
	FTS *walk;
	FTSENT *e;

	if (w)
		return w;
	table_put(&b->writes, span_of(path), w = xcalloc(1, sizeof(*w)));
	walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	for (int n = 0; walk && n < ENTRIES_MAX && (e = fts_read(walk)); n++) {
		if (e->fts_level && str_in(e->fts_name, ".git node_modules"))
			fts_set(walk, e, FTS_SKIP);
		if (e->fts_info != FTS_NS && e->fts_info != FTS_ERR &&
		    !str_eq(e->fts_name, ".git"))
			note_file(w, e);
	}
	if (walk)
		fts_close(walk);
	return w;
}

/* `git stash pop` and `git merge --squash` leave no other sign of one. */
static bool has_conflict(const char *path)
{
	struct git_index index;
	bool has;

	git_index_read(&index, path);
	has = index.unmerged && !index.unreadable;
	git_index_release(&index);
	return has;
}

static struct busy_wait git_wait(const struct busy *b, const struct version *v,
				 bool patient)
{
	int64_t stale = clock_now() - MIN(LOCK_LIFETIME, b->settings->patience);
	struct git_operation op =
		git_layout_operation(v->path, patient ? stale : NEVER);
	struct busy_wait w = { .unlimited = op.name && !op.lock };

	if (op.lock)
		w.reason = xstrdup(
			"the watcher waits for git to unlock the work tree");
	else if (op.name)
		w.reason = xformat("the watcher waits for the end of git's %s",
				   op.name);
	else if ((w.unlimited = has_conflict(v->path)))
		w.reason = xstrdup("the watcher waits until git's conflicts "
				   "are resolved");
	return w;
}

static char *process_reason(struct busy *b, const struct version *v,
			    const char *area)
{
	if (!b->listed)
		list_actors(b);
	EACH (a, b->actors)
		if (is_at(a, v, area))
			return xformat("the watcher waits for the end of %s",
				       a->name);
	return NULL;
}

/* Once patience is over, a skill that can be renamed goes: no write is lost. */
static char *open_file_reason(const struct busy *b, const struct version *v,
			      bool patient)
{
	struct stat item, state;

	if (!patient && v->kind == KIND_SKILL && stat(v->path, &item) == 0 &&
	    stat(b->settings->state_dir, &state) == 0 &&
	    item.st_dev == state.st_dev)
		return NULL;
	if (!is_open_for_write(v->path))
		return NULL;
	return xstrdup("the watcher waits for a program that has it open for "
		       "writing");
}

static char *write_reason(struct busy *b, const struct version *v,
			  const char *area, int64_t *quiet_in)
{
	const struct writes *around = find_writes(b, area);
	int64_t last = MAX(around->last, find_writes(b, v->path)->last);

	if (around->open)
		return xstrdup("the watcher waits for a program that is "
			       "writing a file of its pack");
	/* Our own change, under another revocation, is known to be over. */
	if (v->operation && last <= v->time)
		return NULL;
	*quiet_in = MAX(0, last + BUSY_QUIET - clock_now());
	return *quiet_in ? xstrdup("the watcher waits until it is no longer "
				   "being written")
			 : NULL;
}

struct busy_wait busy_check(struct busy *b, const struct version *v,
			    int64_t waited)
{
	bool patient = waited < b->settings->patience;
	struct busy_wait w = git_wait(b, v, patient);
	char *area = w.reason ? NULL : area_of(b, v);

	if (!w.reason && patient)
		w.reason = process_reason(b, v, area);
	if (!w.reason)
		w.reason = open_file_reason(b, v, patient);
	if (!w.reason && patient)
		w.reason = write_reason(b, v, area, &w.quiet_in);
	free(area);
	return w;
}
