#include "agent/change/plan.h"

#include <errno.h>
#include <unistd.h>

#include "agent/change/apply.h"
#include "agent/change/folder.h"
#include "agent/store/runtime.h"
#include "agent/store/version.h"
#include "scanner/base/actor.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"

void plan_init(struct plan *p, struct store *s, const char *action,
	       const char *subject, const char *reason)
{
	*p = (struct plan){ .store = s };
	p->op.action = xstrdup(action);
	p->op.subject = xstrdup(subject);
	p->op.by = actor_name();
	str_set(&p->op.why, reason);
	/* The token is unique, since each plan that runs grows the chain. */
	p->op.token = xformat("%s-%lld-%ld",
			      clock_local(clock_now(), "%Y%m%d-%H%M%S").s,
			      (long long)chain_head(s).seq, (long)getpid());
}

void plan_release(struct plan *p)
{
	operation_release(&p->op);
	EACH (content, p->contents)
		buf_release(&content->bytes);
	free(p->contents.v);
	waiver_release(&p->waiver);
	*p = (struct plan){ 0 };
}

struct part *plan_add_part(struct plan *p, const struct version *latest)
{
	PUSH(p->op.parts, (struct part){ .skill = latest->skill,
					 .prior_version = latest->number,
					 .kind = latest->kind,
					 .name = xstrdup(latest->name),
					 .path = xstrdup(latest->path) });
	return &p->op.parts.v[p->op.parts.n - 1];
}

void plan_drop_part_if_empty(struct plan *p, size_t index)
{
	struct part *part = &p->op.parts.v[index];

	if (part->steps.n || part->fault || part->notes.n)
		return;
	part_release(part);
	memmove(part, part + 1, (--p->op.parts.n - index) * sizeof(*part));
}

void plan_drop_empty_part(struct plan *p)
{
	plan_drop_part_if_empty(p, p->op.parts.n - 1);
}

void plan_fault(struct part *part, const char *fmt, ...)
{
	struct buf text = { 0 };
	va_list ap;

	if (part->fault)
		return;
	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	part->fault = buf_detach(&text);
}

void plan_note(struct part *part, const char *fmt, ...)
{
	struct buf text = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	PUSH(part->notes, buf_detach(&text));
}

void plan_cancel_if_faulty(struct part *part)
{
	while (part->fault && part->steps.n)
		step_release(&part->steps.v[--part->steps.n]);
}

char *plan_state_path(const struct plan *p, const struct part *part,
		      const char *area, const char *name)
{
	char *state_dir = path_real(store_dir(p->store));
	char *path = xformat("%s/%s/%s/%lld/%s", state_dir, area, p->op.token,
			     (long long)part->skill, name);

	free(state_dir);
	return path;
}

void plan_move(struct part *part, const char *from, const char *to)
{
	PUSH(part->steps,
	     (struct step){ .path = xstrdup(from), .to = xstrdup(to) });
}

static void add_named(struct tree *t, const struct tree_file *f,
		      const char *name)
{
	struct tree_file named = *f;

	named.path = (char *)name;
	tree_add(t, &named);
}

struct step *plan_replace(struct part *part, const char *path,
			  const struct tree_file *before,
			  const struct tree_file *after)
{
	struct step step = { .path = xstrdup(path) };

	while (path_up(step.path) && !folder_entry_mode(step.path, ""))
		continue;
	if (before)
		add_named(&step.before, before, path_below(path, step.path));
	if (after)
		add_named(&step.after, after, path_below(path, step.path));
	PUSH(part->steps, step);
	return &part->steps.v[part->steps.n - 1];
}

void plan_link(struct part *part, const char *path, const char *before,
	       const char *after)
{
	struct tree_file old = { .type = TREE_LINK, .link = (char *)before };
	struct tree_file new = { .type = TREE_LINK, .link = (char *)after };

	plan_replace(part, path, before ? &old : NULL, after ? &new : NULL);
}

void plan_note_link_taken(struct part *part, const char *path, const char *text)
{
	plan_note(part,
		  "something else lies at '%s', so the link to '%s' is not put "
		  "back",
		  path, text);
}

struct digest plan_add_content(struct plan *p, struct span content)
{
	struct new_content copy = { .hash = digest_of(content) };

	buf_add(&copy.bytes, content);
	PUSH(p->contents, copy);
	return copy.hash;
}

int plan_load(void *plan, const struct digest *hash, struct buf *out)
{
	const struct plan *p = plan;

	EACH (content, p->contents)
		if (digest_eq(&content->hash, hash)) {
			buf_resize(out, 0);
			buf_add(out, buf_span(&content->bytes));
			return 0;
		}
	return blob_get(p->store, hash, out);
}

void plan_check_place(struct part *part)
{
	struct version item = { .kind = part->kind, .path = part->path };
	char *real = path_real(part->path), *folder = version_folder(&item);
	char *file = version_main_path(&item);

	if (!str_eq(real, part->path))
		plan_fault(part, "'%s' now leads to '%s'", part->path, real);
	else if (folder_writable(file) < 0)
		plan_fault(part, "cannot write in '%s': %s", folder,
			   strerror(errno));
	free(file);
	free(folder);
	free(real);
}

bool plan_check_in_use(struct part *part, const char *dir, const char *name)
{
	char *path = path_join(dir, name),
	     *file = filesystem_find_open_for_write(path);
	bool in_use = file;

	if (in_use) {
		plan_note(part,
			  "'%s' is open for writing, and is left as it is",
			  file);
		plan_fault(part, "a program is writing to its files; stop it, "
				 "and try again");
	}
	free(file);
	free(path);
	return in_use;
}

static struct tree copy_tree(const struct tree *t)
{
	struct tree copy = { 0 };

	EACH (f, *t)
		tree_add(&copy, f);
	EACH (folder, t->folders)
		tree_add_folder(&copy, folder);
	return copy;
}

struct part *plan_add_undo_part(struct plan *p, const struct operation *op,
				const struct part *done)
{
	struct version latest;
	struct part *part;

	version_latest(p->store, done->skill, &latest);
	part = plan_add_part(p, &(struct version){ .skill = done->skill,
						   .number = latest.number,
						   .kind = done->kind,
						   .name = done->name,
						   .path = done->path });
	if (done->former_path) {
		part->former_path = part->path;
		part->path = xstrdup(done->former_path);
	}
	part->basis = done->prior_version;
	part->undoes = op->id;
	version_release(&latest);
	return part;
}

/*
 * Does the step change a link to the skill, where something else lies now? That
 * gets a note, and must not keep the skill itself from being changed.
 */
static bool is_link_taken(struct store *s, struct part *part,
			  const struct step *step)
{
	const struct tree *t = step->after.n ? &step->after : &step->before;
	char *path, *obstacle = NULL;
	bool taken;

	if (step->to || t->n != 1 || !t->v->link ||
	    str_eq(step->path, part->path) ||
	    str_eq(step->path, part->former_path))
		return false;
	path = path_join(step->path, t->v->path);
	/* The skill itself may have yet to move out of the way. */
	if (!str_eq(path, part->former_path))
		obstacle = step_obstacle(s, step);
	taken = obstacle;
	if (taken && step->after.n)
		plan_note_link_taken(part, path, t->v->link);
	else if (taken)
		plan_note(part, "'%s' has changed since, and stays", path);
	free(obstacle);
	free(path);
	return taken;
}

struct part *plan_undo(struct plan *p, const struct operation *op,
		       const struct part *done)
{
	struct part *part = plan_add_undo_part(p, op, done);
	char *runtime = runtime_folder(p->store, 0);

	for (size_t i = done->steps.n; i--;) {
		const struct step *step = &done->steps.v[i];
		struct step back = step_inverse(step);

		if (is_link_taken(p->store, part, &back))
			continue;
		EACH (f, back.before)
			plan_check_in_use(part, back.path, f->path);
		if (part->fault)
			break;
		if (step->to && path_below(step->path, runtime)) {
			plan_note(part,
				  "'%s' stays, as a program may be using it",
				  step->to);
			continue;
		}
		/* Only the first step can be checked before any is taken. */
		if (!part->steps.n &&
		    (part->fault = step_obstacle(p->store, &back)))
			break;
		PUSH(part->steps,
		     (struct step){ .path = xstrdup(back.path),
				    .to = back.to ? xstrdup(back.to) : NULL,
				    .before = copy_tree(&back.before),
				    .after = copy_tree(&back.after) });
	}
	free(runtime);
	return part;
}

bool part_undone(const struct operations *list, const struct operation *op,
		 const struct part *part)
{
	EACH (later, *list)
		EACH (other, later->parts)
			if (later->id > op->id && other->undoes == op->id &&
			    other->skill == part->skill && part_done(other) &&
			    !part_undone(list, later, other))
				return true;
	return false;
}

bool plan_succeeds(const struct plan *p)
{
	EACH (part, p->op.parts)
		if (part->fault || part->error)
			return false;
	return true;
}
