import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

export const SECURITY_HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

/**
 * Whether a request is from this page or typed by the user. `Host` stops a site that points its own name at
 * loopback; any port passes, so that the page works through an SSH tunnel.
 */
export function isLocal({ host = '', origin }: IncomingHttpHeaders): boolean {
  return /^(127\.0\.0\.1|localhost)(:\d{1,5})?$/.test(host) && (origin === undefined || origin === `http://${host}`);
}

/** The token keeps out this machine's other users. It is no cookie, since those go to every port of a host. */
export function hasToken({ authorization = '' }: IncomingHttpHeaders, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(authorization), digest(`Bearer ${token}`));
}
