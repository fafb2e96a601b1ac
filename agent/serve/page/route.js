// All that a view shows is chosen by the address: #/VIEW?NAME=VALUE&...

/** @returns {Route} */
export function route() {
	const [, view = '', rest = ''] = /^#\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];

	return { view, params: Object.fromEntries(new URLSearchParams(rest)) };
}

/**
 * Leaves out what is empty.
 * @param {Params} params
 */
export function query(params) {
	const pairs = Object.entries(params).filter(([, value]) => value).map(
		([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(`${value}`)}`);

	return pairs.length ? `?${pairs.join('&').replace(/%2F/g, '/')}` : '';
}

/**
 * @param {string} view
 * @param {Params} params
 */
export function to(view, params = {}) {
	return `#/${view}${query(params)}`;
}

/**
 * The present address, with some changes.
 * @param {Params} changes
 */
export function here(changes) {
	const { view, params } = route();

	return to(view, { ...params, ...changes });
}
