// The key to the API. It comes in the link, and is kept for this tab alone.

const NAME = 'skilltrail key';

/** For a browser that forbids storage. The key then lasts until a reload. */
let held = '';

export function key() {
	try {
		return held || (sessionStorage.getItem(NAME) ?? '');
	} catch {
		return '';
	}
}

/** Moves a key out of the address bar, and says whether there was one. */
export function takeKey() {
	const found = /^#token=([!-~]*)$/.exec(location.hash);

	if (!found)
		return false;
	history.replaceState(null, '', '#/');
	held = found[1];
	try {
		sessionStorage.setItem(NAME, held);
	} catch {
		// `held` serves.
	}
	return true;
}
