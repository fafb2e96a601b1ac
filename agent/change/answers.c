#include "agent/change/answers.h"

#include "agent/revoke/resolve.h"

void answer_status(json_object *o, struct store *s)
{
	struct revocation_status status;

	revocation_status_get(&status, s);
	revocation_status_encode(o, &status);
	revocation_status_release(&status);
}
