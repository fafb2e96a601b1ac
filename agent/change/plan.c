#include "agent/change/plan.h"

#include <unistd.h>

#include "agent/change/apply.h"
#include "agent/store/runtime.h"
#include "scanner/base/actor.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/os/in_use.h"

void plan_init(struct plan *p, struct store *s, const char *action,
	       const char *subject, const char *why)
{
	*p = (struct plan){ .store = s };
	p->op.action = xstrdup(action);
	p->op.subject = xstrdup(subject);
	p->op.by = actor_name();
	str_set(&p->op.why, why);
	/* Plans are made in turn, and each that is run grows the chain. */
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
	json_object_put(p->waiver);
	*p = (struct plan){ 0 };
}

struct part *plan_part(struct plan *p, const struct version *latest)
{
	PUSH(p->op.parts, (struct part){ .skill = latest->skill,
					 .was = latest->number,
					 .name = xstrdup(latest->name),
					 .path = xstrdup(latest->path) });
	return &p->op.parts.v[p->op.parts.n - 1];
}

void plan_tidy(struct plan *p)
{
	struct part *last = &p->op.parts.v[p->op.parts.n - 1];

	if (last->steps.n || last->fault || last->notes.n)
		return;
	part_release(last);
	p->op.parts.n--;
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

void plan_abandon(struct part *part)
{
	while (part->fault && part->steps.n)
		step_release(&part->steps.v[--part->steps.n]);
}

char *plan_shelf(const struct plan *p, const struct part *part,
		 const char *area, const char *name)
{
	char *own = path_real(store_dir(p->store));
	char *shelf = xformat("%s/%s/%s/%lld/%s", own, area, p->op.token,
			      (long long)part->skill, name);

	free(own);
	return shelf;
}

void plan_move(struct part *part, const char *from, const char *to)
{
	PUSH(part->steps,
	     (struct step){ .path = xstrdup(from), .to = xstrdup(to) });
}

void plan_link(struct part *part, const char *path, const char *before,
	       const char *after)
{
	struct tree_file link = { .path = (char *)path_base(path),
				  .type = TREE_LINK };
	struct step step = { .path = xstrdup(path) };

	path_up(step.path);
	if ((link.link = (char *)before))
		tree_add(&step.before, &link);
	if ((link.link = (char *)after))
		tree_add(&step.after, &link);
	PUSH(part->steps, step);
}

struct digest plan_content(struct plan *p, struct span content)
{
	struct fresh copy = { .hash = digest_of(content) };

	buf_add(&copy.bytes, content);
	PUSH(p->contents, copy);
	return copy.hash;
}

int plan_load(void *plan, const struct digest *hash, struct buf *out)
{
	const struct plan *p = plan;

	EACH (fresh, p->contents)
		if (digest_eq(&fresh->hash, hash)) {
			buf_resize(out, 0);
			buf_add(out, buf_span(&fresh->bytes));
			return 0;
		}
	return blob_get(p->store, hash, out);
}

bool plan_in_use(struct part *part, const char *dir, const char *name)
{
	char *path = path_join(dir, name), *file = in_use_find(path);
	bool found = file;

	if (found) {
		plan_note(part,
			  "'%s' is open for writing, and is left as it is",
			  file);
		plan_fault(part, "a program is writing to its files; stop it, "
				 "and try again");
	}
	free(file);
	free(path);
	return found;
}

static void add_inverse(struct part *part, const struct step *done)
{
	struct step back = step_inverse(done), copy = { 0 };

	str_set(&copy.path, back.path);
	str_set(&copy.to, back.to);
	EACH (f, back.before)
		tree_add(&copy.before, f);
	EACH (f, back.after)
		tree_add(&copy.after, f);
	EACH (folder, back.before.folders)
		tree_add_folder(&copy.before, folder);
	EACH (folder, back.after.folders)
		tree_add_folder(&copy.after, folder);
	PUSH(part->steps, copy);
}

struct part *plan_undo(struct plan *p, const struct operation *op,
		       const struct part *done)
{
	char *copies = runtime_folder(p->store, 0);
	struct version latest;
	struct part *part;

	version_latest(p->store, done->skill, &latest);
	part = plan_part(p, &(struct version){ .skill = done->skill,
					       .number = latest.number,
					       .name = done->name,
					       .path = done->former
							       ? done->former
							       : done->path });
	str_set(&part->former, done->former ? done->path : NULL);
	part->basis = done->was;
	part->undoes = op->id;
	for (size_t i = done->steps.n; i-- && !part->fault;) {
		const struct step *step = &done->steps.v[i];
		struct step back = step_inverse(step);

		EACH (f, back.before)
			plan_in_use(part, back.path, f->path);
		if (part->fault)
			break;
		if (step->to && path_below(step->path, copies))
			plan_note(part,
				  "'%s' stays, as a program may be using it",
				  step->to);
		/* A later step can only be judged once the first is taken. */
		else if (part->steps.n || !(part->fault = step_obstacle(&back)))
			add_inverse(part, step);
	}
	free(copies);
	version_release(&latest);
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

bool plan_whole(const struct plan *p)
{
	EACH (part, p->op.parts)
		if (part->fault || part->error)
			return false;
	return true;
}
