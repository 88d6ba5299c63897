import { expect, it } from 'vitest';
import { isCredentialHeader, isSecretName } from '../../src/util/secret-names.js';

const words = (text: string) => text.trim().split(/\s+/);

it('knows the names of credentials, however they are spelt', () => {
  const names = words(`api_key apiKey APIKEY x-api-key key hapikey access_token accessToken token authorization auth
    oauth_verifier password passwd pass pass2 dbPass userpass user[password] ctl00$txtPassword pwd pw pin otp cookie
    client_secret X-Amz-Signature X-Amz-Credential sig jsessionid PHPSESSID session jwt _csrf PRIVATE-TOKEN
    Ocp-Apim-Subscription-Key x-functions-key CF-Access-Client-Secret AWSAccessKeyId proxy-authorization`);
  expect(names.filter((name) => !isSecretName(name))).toEqual([]);
});

it('leaves alone the names that only look like them', () => {
  const names = words(`q page keyword keywords monkey sort_key author authors author_id authority passenger passport
    compass bypass passage secretary pageToken next_page_token continuationToken tokenId tokenizer design shipping
    pincode accept-language user-agent referer x-idempotency-key userKeywords`);
  expect(names.filter((name) => isSecretName(name))).toEqual([]);
});

it('knows a header with an unusual name by its value', () => {
  expect(isCredentialHeader('x-acme', 'Bearer abc')).toBe(true);
  expect(isCredentialHeader('x-acme', 'live_4f9a0c7e1b2d3a5c')).toBe(true);
  expect(isCredentialHeader('x-acme', 'price research')).toBe(false);
  expect(isCredentialHeader('from', 'crawler-team-1@example.com')).toBe(false);
  expect(isCredentialHeader('user-agent', 'my-own-crawler/1.0.0')).toBe(false);
});
