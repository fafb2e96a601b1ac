/*
 * usage: taints STATE_DIR
 *
 * Checks every item against every revocation in force, with no screen. Prints
 * each taint that the record or the screened check has otherwise, and then how
 * many are not clear.
 */
#include <stdio.h>

#include "agent/revoke/check.h"
#include "agent/revoke/recheck.h"

static void compare(const char *what, const struct version *v,
		    const struct taint *got, const struct taint *want)
{
	json_object *a = taint_encode(got), *b = taint_encode(want);

	if (!json_object_equal(a, b))
		printf("%s@%lld: %s has %s, not %s\n", v->path,
		       (long long)v->number, what, json_dump(a).p,
		       json_dump(b).p);
	json_object_put(a);
	json_object_put(b);
}

static size_t check(struct store *s, const struct revocations *list,
		    const struct version *v)
{
	struct taints screened = { 0 };
	size_t tainted = 0;

	recheck_version(s, list, v, &screened);
	EACH (r, *list) {
		struct taint want, got = taint_get(s, r->id, v);
		struct revoke_check c;

		if (!revocation_in_force(r))
			continue;
		revoke_check_open(&c, s, r);
		want = revoke_check_taint(&c, v, true);
		revoke_check_close(&c);
		tainted += !taint_is_clear(&want);
		compare("the record", v, &got, &want);
		got = (struct taint){ .revocation = r->id,
				      .lineage = NO_TAINT_MATCH,
				      .text = NO_TAINT_MATCH };
		EACH (t, screened)
			if (t->revocation == r->id)
				got = *t;
		compare("the screened check", v, &got, &want);
	}
	free(screened.v);
	return tainted;
}

int main(int argc, char **argv)
{
	struct store *s = argc == 2 ? store_open_reader(argv[1]) : NULL;
	struct revocations list = { 0 };
	struct versions all = { 0 };
	size_t tainted = 0;

	if (!s)
		return 2;
	revocations_get(s, &list);
	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED)
			tainted += check(s, &list, v);
	printf("%zu\n", tainted);
	versions_release(&all);
	revocations_release(&list);
	store_close(s);
	return 0;
}
