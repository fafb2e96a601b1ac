#include "agent/daemon/delivery.h"

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/json.h"
#include "scanner/base/path.h"

#define DELIVERY_FILE "delivery.json"
#define DELIVERY_MAX 65536

/* The command itself may hold a password. */
static struct digest_text command_digest(const struct settings *s)
{
	struct digest hash = digest_of(span_of(s->checkpoint_command));

	return digest_hex(&hash);
}

/* A file that is lost or damaged only has a checkpoint sent again. */
void delivery_read(struct delivery *d, const struct settings *s)
{
	char *path = path_join(s->state_dir, DELIVERY_FILE);
	struct buf text = { 0 };
	json_object *o = NULL;

	*d = (struct delivery){ 0 };
	if (file_read(path, &text, DELIVERY_MAX) == 0)
		o = json_parse(buf_span(&text), NULL);
	if (span_is(json_text(o, "command"), command_digest(s).s)) {
		d->head.seq = json_int(o, "seq");
		digest_from_hex(json_text(o, "hash"), &d->head.hash);
		d->time = json_int(o, "time");
		d->tried = json_int(o, "tried");
		if (json_text(o, "failure").n)
			d->failure = span_dup(json_text(o, "failure"));
		d->failing_since = json_int(o, "failing_since");
		d->offline = json_true(o, "offline");
	}
	json_object_put(o);
	buf_release(&text);
	free(path);
}

int delivery_write(const struct delivery *d, const struct settings *s)
{
	char *path = path_join(s->state_dir, DELIVERY_FILE);
	json_object *o = json_object_new_object();
	int rc = 0;

	json_set_str(o, "command", command_digest(s).s);
	json_set_int(o, "seq", d->head.seq);
	json_set_str(o, "hash", digest_hex(&d->head.hash).s);
	json_set_int(o, "time", d->time);
	json_set_int(o, "tried", d->tried);
	json_set_str(o, "failure", d->failure);
	json_set_int(o, "failing_since", d->failing_since);
	json_set_bool(o, "offline", d->offline);
	if (file_replace(path, json_dump(o), 0600) < 0)
		rc = error_errno("cannot write '%s'", path);
	json_object_put(o);
	free(path);
	return rc;
}

void delivery_release(struct delivery *d)
{
	free(d->failure);
	*d = (struct delivery){ 0 };
}

bool delivery_covers(const struct delivery *d, const struct head *head)
{
	return !head->seq || digest_eq(&d->head.hash, &head->hash);
}
