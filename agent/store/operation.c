#include "agent/store/operation.h"

#include "agent/store/blob_refs.h"
#include "agent/store/sql.h"

/* An operation with more parts is kept decoded. */
#define FEW_PARTS 16

void step_release(struct step *step)
{
	free(step->path);
	free(step->to);
	tree_release(&step->before);
	tree_release(&step->after);
	linemap_release(&step->lines);
}

void part_release(struct part *part)
{
	EACH (step, part->steps)
		step_release(step);
	free(part->steps.v);
	strings_release(&part->notes);
	json_object_put(part->verification);
	free(part->name);
	free(part->path);
	free(part->former_path);
	free(part->fault);
	free(part->error);
}

void operation_release(struct operation *op)
{
	EACH (part, op->parts)
		part_release(part);
	free(op->parts.v);
	free(op->action);
	free(op->subject);
	free(op->by);
	free(op->why);
	free(op->token);
	*op = (struct operation){ 0 };
}

void operations_release(struct operations *list)
{
	EACH (op, *list)
		operation_release(op);
	free(list->v);
	*list = (struct operations){ 0 };
}

const char *part_failure(const struct part *part)
{
	return part->error ? part->error : part->fault;
}

bool part_done(const struct part *part)
{
	return part->steps.n && !part->error;
}

bool part_edits_file(const struct part *part)
{
	return part->kind != KIND_SKILL && part->steps.n == 1 &&
	       part->steps.v->before.n && part->steps.v->after.n;
}

static void encode_tree(json_object *o, const char *key, const struct tree *t)
{
	json_object *list = json_set_array(o, key);

	EACH (f, *t) {
		json_object *file = json_add_object(list);

		json_set_bytes(file, "path", f->path);
		json_set_bytes(file, "link", f->link);
		if (f->link)
			continue;
		json_set_int(file, "mode", f->mode);
		json_set_int(file, "size", f->size);
		json_set_digest(file, "hash", &f->hash);
		if (f->type == TREE_MASKED)
			json_set_bool(file, "masked", true);
	}
}

static void encode_folders(json_object *o, const char *key,
			   const struct tree *t)
{
	json_object *list = t->folders.n ? json_set_array(o, key) : NULL;

	EACH (folder, t->folders) {
		json_object *item = json_add_object(list);

		json_set_bytes(item, "path", folder->path);
		json_set_int(item, "mode", folder->mode);
	}
}

static void decode_tree(struct tree *t, json_object *files,
			json_object *folders)
{
	JSON_EACH (file, files) {
		struct tree_file f = { .path = json_bytes(file.v, "path"),
				       .mode = json_int(file.v, "mode") & 07777,
				       .size = json_int(file.v, "size") };

		if (json_get(file.v, "link"))
			f.link = json_bytes(file.v, "link");
		f.type = f.link			      ? TREE_LINK
			 : json_get(file.v, "masked") ? TREE_MASKED
						      : TREE_FILE;
		digest_from_hex(json_text(file.v, "hash"), &f.hash);
		PUSH(*t, f);
	}
	JSON_EACH (it, folders) {
		struct tree_folder folder = {
			.path = json_bytes(it.v, "path"),
			.mode = json_int(it.v, "mode") & 07777,
		};

		PUSH(t->folders, folder);
	}
	tree_sort(t);
}

static void encode_part(json_object *o, const struct part *part)
{
	json_object *steps;

	json_set_int(o, "skill", part->skill);
	if (part->kind != KIND_SKILL)
		json_set_str(o, "kind", item_kind_name(part->kind));
	json_set_bytes(o, "name", part->name);
	json_set_bytes(o, "path", part->path);
	json_set_bytes(o, "former", part->former_path);
	json_set_int(o, "was", part->prior_version);
	json_set_int(o, "basis", part->basis);
	json_set_int(o, "undoes", part->undoes);
	json_set_str(o, "fault", part->fault);
	if (part->verification)
		json_set(o, "verification",
			 json_object_get(part->verification));
	json_set_strings(o, "notes", &part->notes);
	steps = json_set_array(o, "steps");
	EACH (step, part->steps) {
		json_object *item = json_add_object(steps);
		struct buf lines = { 0 };

		json_set_bytes(item, "path", step->path);
		json_set_bytes(item, "to", step->to);
		if (step->to)
			continue;
		encode_tree(item, "before", &step->before);
		encode_tree(item, "after", &step->after);
		encode_folders(item, "folders_before", &step->before);
		encode_folders(item, "folders_after", &step->after);
		if (step->in_place)
			json_set_bool(item, "in_place", true);
		if (!step->lines.n)
			continue;
		linemap_encode(&step->lines, &lines);
		json_set_str(item, "lines", buf_str(&lines));
		buf_release(&lines);
	}
}

static struct part decode_part(json_object *o)
{
	struct part part = { .skill = json_int(o, "skill"),
			     .prior_version = json_int(o, "was"),
			     .basis = json_int(o, "basis"),
			     .undoes = json_int(o, "undoes"),
			     .name = json_bytes(o, "name"),
			     .path = json_bytes(o, "path") };

	if (item_kind_named(json_str(o, "kind")) < KINDS)
		part.kind = item_kind_named(json_str(o, "kind"));
	if (json_get(o, "former"))
		part.former_path = json_bytes(o, "former");
	str_set(&part.fault, json_str(o, "fault"));
	part.verification = json_object_get(json_get(o, "verification"));
	JSON_EACH (note, json_get(o, "notes"))
		PUSH(part.notes, span_dup(json_text(note.v, "")));
	JSON_EACH (item, json_get(o, "steps")) {
		struct step step = { .path = json_bytes(item.v, "path") };

		if (json_get(item.v, "to"))
			step.to = json_bytes(item.v, "to");
		decode_tree(&step.before, json_get(item.v, "before"),
			    json_get(item.v, "folders_before"));
		decode_tree(&step.after, json_get(item.v, "after"),
			    json_get(item.v, "folders_after"));
		linemap_decode(&step.lines, json_text(item.v, "lines"));
		step.in_place = json_true(item.v, "in_place");
		PUSH(part.steps, step);
	}
	return part;
}

json_object *intent_encode(const struct operation *op)
{
	json_object *body = json_object_new_object(), *parts;

	json_set_str(body, "action", op->action);
	json_set_str(body, "subject", op->subject);
	json_set_str(body, "by", op->by);
	json_set_str(body, "why", op->why);
	json_set_str(body, "token", op->token);
	json_set_int(body, "revocation", op->revocation);
	parts = json_set_array(body, "parts");
	EACH (part, op->parts)
		encode_part(json_add_object(parts), part);
	return body;
}

void intent_decode(struct operation *op, json_object *body)
{
	*op = (struct operation){
		.action = span_dup(json_text(body, "action")),
		.subject = span_dup(json_text(body, "subject")),
		.by = span_dup(json_text(body, "by")),
		.token = span_dup(json_text(body, "token")),
		.revocation = json_int(body, "revocation"),
	};
	str_set(&op->why, json_str(body, "why"));
	JSON_EACH (part, json_get(body, "parts"))
		PUSH(op->parts, decode_part(part.v));
}

json_object *outcome_encode(const struct operation *op)
{
	json_object *body = json_object_new_object(), *failed;

	json_set_int(body, "operation", op->id);
	json_set_bool(body, "recovered", op->recovered);
	failed = json_set_array(body, "failed");
	EACH (part, op->parts)
		if (part->error) {
			json_object *o = json_add_object(failed);

			json_set_int(o, "part", part - op->parts.v);
			json_set_str(o, "error", part->error);
		}
	return body;
}

void outcome_decode(struct operation *op, json_object *body)
{
	op->recovered = json_true(body, "recovered");
	JSON_EACH (failed, json_get(body, "failed")) {
		size_t i = (size_t)json_int(failed.v, "part");

		if (i < op->parts.n)
			str_set(&op->parts.v[i].error,
				json_text(failed.v, "error").p);
	}
}

void intent_append(struct store *s, struct operation *op)
{
	json_object *body = intent_encode(op);

	/* If a step is rolled back, no version will refer to its blobs. */
	EACH (part, op->parts)
		EACH (step, part->steps)
			EACH (f, step->after)
				if (!f->link)
					blob_refs_add(body, &f->hash);
	op->id = chain_add(s, ENTRY_INTENT, 0, 0, body);
}

void outcome_append(struct store *s, struct operation *op)
{
	op->outcome = chain_add(s, ENTRY_OUTCOME, 0, 0, outcome_encode(op));
}

static bool take_intent(void *context, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct operation *op = context;

	intent_decode(op, body);
	op->id = e->seq;
	op->time = e->time;
	json_object_put(body);
	return false;
}

static bool take_outcome(void *context, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct operation *op = context;

	outcome_decode(op, body);
	op->outcome = e->seq;
	json_object_put(body);
	return false;
}

/* Reads the first operation whose id is `id` or more. */
static bool next_operation(struct store *s, int64_t id, struct operation *op)
{
	*op = (struct operation){ 0 };
	chain_each_from(s, ENTRY_INTENT, 0, 0, id, take_intent, op);
	if (op->id)
		chain_each_from(s, ENTRY_OUTCOME, 0, 0, op->id, take_outcome,
				op);
	return op->id;
}

bool operation_get(struct store *s, int64_t id, struct operation *op)
{
	if (next_operation(s, id, op) && op->id != id)
		operation_release(op);
	return op->id;
}

void operation_cache_clear(struct store *s)
{
	if (s->operation)
		operation_release(s->operation);
	free(s->operation);
	s->operation = NULL;
}

static void copy_for_skill(struct operation *to, const struct operation *from,
			   int64_t skill)
{
	struct operation some = *from;
	json_object *body;

	memset(&some.parts, 0, sizeof(some.parts));
	EACH (part, from->parts)
		if (part->skill == skill)
			PUSH(some.parts, *part);
	body = intent_encode(&some);
	intent_decode(to, body);
	for (size_t i = 0; i < some.parts.n; i++)
		str_set(&to->parts.v[i].error, some.parts.v[i].error);
	to->id = from->id;
	to->time = from->time;
	to->outcome = from->outcome;
	to->recovered = from->recovered;
	json_object_put(body);
	free(some.parts.v);
}

bool operation_get_for(struct store *s, int64_t id, int64_t skill,
		       struct operation *op)
{
	struct digest head = chain_head(s).hash;

	if (s->operation && !digest_eq(&head, &s->operation_head))
		operation_cache_clear(s);
	if (!s->operation || s->operation->id != id) {
		if (!operation_get(s, id, op) || op->parts.n <= FEW_PARTS)
			return op->id;
		operation_cache_clear(s);
		s->operation = xmalloc(sizeof(*op));
		*s->operation = *op;
		s->operation_head = head;
	}
	copy_for_skill(op, s->operation, skill);
	return true;
}

bool operation_unfinished(struct store *s, struct operation *op)
{
	return next_operation(s, chain_last(s, ENTRY_OUTCOME), op);
}

void operations_since(struct store *s, int64_t id, struct operations *out)
{
	struct operation op;

	for (; next_operation(s, id, &op); id = op.id + 1)
		PUSH(*out, op);
}
