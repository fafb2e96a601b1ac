#include "agent/account/account.h"

#include "agent/account/unstored.h"

void account_find(struct account *out, const struct account_basis *basis)
{
	if (basis->r->undone && basis->pass)
		return;
	remaining_find(&out->remaining, basis);
	if (!basis->r->undone) {
		elsewhere_find(&out->elsewhere, basis->settings, basis->check,
			       basis->r, basis->affected);
		exposed_find(&out->exposed, basis->settings, basis->check,
			     basis->affected);
	}
	unstored_find(out, basis);
}

void account_release(struct account *a)
{
	remaining_release(&a->remaining);
	elsewhere_release(&a->elsewhere);
	exposed_release(&a->exposed);
	*a = (struct account){ 0 };
}

void account_encode(json_object *o, const struct account *a)
{
	remaining_encode(o, &a->remaining);
	elsewhere_encode(o, &a->elsewhere);
	exposed_encode(o, &a->exposed);
}

void account_of_pass(struct account *out, const struct revoke_pass *pass,
		     struct span text, bool confined)
{
	struct revoke_check c;
	struct account_basis basis = { .settings = pass->run->settings,
				       .store = pass->run->store,
				       .r = pass->r,
				       .check = &c,
				       .affected = &pass->affected,
				       .pass = pass,
				       .confined = confined };

	revoke_check_open(&c, basis.store, basis.r);
	/* A preview has put no text on record. */
	if (pass->preview && !basis.r->undone)
		revoke_check_gather(&c, text);
	account_find(out, &basis);
	revoke_check_close(&c);
}
