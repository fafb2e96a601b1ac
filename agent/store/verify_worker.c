#include "agent/store/verify_worker.h"

#include "scanner/base/clock.h"
#include "scanner/os/worker.h"

/* A smaller store is checked in about the time that a worker takes to start. */
#define SIZE_LEAST ((int64_t)(4 * MIB))

static void answer(void *context, const struct message *request,
		   struct message *reply)
{
	struct store *s = store_open_reader(buf_str(&request->bytes));

	(void)context;
	json_set_bool(reply->head, "sound", s && verify_tables(s));
	store_close(s);
}

int verify_worker_main(void)
{
	worker_serve(VERIFY_WORKER_NAME, answer, NULL);
	return 0;
}

static bool says_sound(struct worker_process *w)
{
	struct message reply = { 0 };
	bool sound;

	while (worker_await(w, &reply, MINUTE) == 0)
		continue;
	sound = json_true(reply.head, "sound");
	message_release(&reply);
	return sound;
}

/*
 * The worker's snapshot may be later than ours, which does not matter: the
 * tables must agree with the chain in any. If either half fails, the whole
 * check is made in order, so that the same fault is always named first.
 */
void verify_with_worker(struct store *s, const struct trusted *trusted,
			struct chain_verdict *v)
{
	struct message request = { json_object_new_object(), { 0 } };
	struct worker_process w = { 0 };
	bool done = false;

	buf_adds(&request.bytes, store_dir(s));
	if (!trusted->since && store_size(s) >= SIZE_LEAST &&
	    !store_outdated(s) &&
	    worker_send(&w, VERIFY_WORKER_NAME, -1, &request) == 0) {
		verify_record(s, trusted, v);
		/* A store that has failed would not be read again. */
		done = store_failed(s) ||
		       (v->state == CHAIN_INTACT && says_sound(&w));
		worker_stop(&w, true);
		if (!done)
			buf_release(&v->reason);
	}
	if (!done)
		verify_store(s, trusted, v);
	message_release(&request);
}
