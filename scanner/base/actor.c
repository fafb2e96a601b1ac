#include "scanner/base/actor.h"

#include <pwd.h>
#include <unistd.h>

#include "scanner/base/base.h"

static int64_t key;

void actor_set_key(int64_t id)
{
	key = id;
}

char *actor_name(void)
{
	const struct passwd *user = getpwuid(getuid());

	if (key)
		return xformat("key %lld", (long long)key);
	return user ? xstrdup(user->pw_name)
		    : xformat("uid %lld", (long long)getuid());
}
