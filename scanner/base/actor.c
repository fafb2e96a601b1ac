#include "scanner/base/actor.h"

#include <pwd.h>
#include <unistd.h>

#include "scanner/base/base.h"

char *actor_name(void)
{
	const struct passwd *user = getpwuid(getuid());

	return user ? xstrdup(user->pw_name)
		    : xformat("uid %lld", (long long)getuid());
}
