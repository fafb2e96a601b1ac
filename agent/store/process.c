#include "agent/store/process.h"

static const char *const fs_action_names[DEEDS] = {
	"mode", "remove", "mkdir", "rename", "write",
};

void process_release(struct process *p)
{
	free(p->name);
	free(p->program);
	EACH (session, p->sessions)
		writer_release(session);
	free(p->sessions.v);
	free(p->files.v);
	*p = (struct process){ 0 };
}

void processes_release(struct processes *list)
{
	EACH (p, *list)
		process_release(p);
	free(list->v);
	*list = (struct processes){ 0 };
}

const struct process *processes_main(const struct processes *list)
{
	const struct process *best = NULL;

	EACH (p, *list)
		if (!best || p->fs_action >= best->fs_action)
			best = p;
	return best;
}

json_object *process_describe(const struct process *p)
{
	json_object *o = json_object_new_object(), *sessions;

	json_set_int(o, "pid", p->pid);
	json_set(o, "uid", p->name ? json_object_new_int64(p->uid) : NULL);
	json_set_str(o, "name", p->name);
	json_set_str(o, "program", p->program);
	json_set_str(o, "action", fs_action_names[p->fs_action]);
	sessions = json_set_array(o, "sessions");
	EACH (session, p->sessions) {
		json_object *item = json_add_object(sessions);

		json_set_str(item, "harness", session->harness);
		json_set_str(item, "session", session->session);
	}
	return o;
}

void processes_encode(const struct processes *list, json_object *body)
{
	json_object *all;

	if (!list->n)
		return;
	all = json_set_array(body, "processes");
	EACH (p, *list) {
		json_object *o = json_add(all, process_describe(p)), *files;

		if (p->all_files)
			continue;
		files = json_set_array(o, "files");
		EACH (file, p->files)
			json_add(files, json_object_new_int64((int64_t)*file));
	}
	if (list->unlisted)
		json_set_int(body, "more_processes", list->unlisted);
}

static struct process decode(json_object *o)
{
	struct process p = { .pid = json_int(o, "pid"),
			     .uid = json_int(o, "uid"),
			     .all_files = !json_get(o, "files") };

	str_set(&p.name, json_str(o, "name"));
	str_set(&p.program, json_str(o, "program"));
	for (enum fs_action fs_action = 0; fs_action < DEEDS; fs_action++)
		if (json_is(o, "action", fs_action_names[fs_action]))
			p.fs_action = fs_action;
	JSON_EACH (session, json_get(o, "sessions"))
		PUSH(p.sessions,
		     (struct writer){ .harness = span_dup(
					      json_text(session.v, "harness")),
				      .session = span_dup(json_text(
					      session.v, "session")) });
	JSON_EACH (file, json_get(o, "files"))
		PUSH(p.files, (size_t)json_int(file.v, ""));
	return p;
}

void processes_decode(struct processes *list, json_object *body)
{
	list->unlisted = json_int(body, "more_processes");
	JSON_EACH (item, json_get(body, "processes"))
		PUSH(*list, decode(item.v));
}
