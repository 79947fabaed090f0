import { useService } from "@/api/viewer";
import { OutsideLink } from "@/shell/Brand";

/** What a new account accepts, as the end of a sentence. */
export function Policies() {
  const { termsUrl, privacyUrl } = useService();
  if (!termsUrl) return null;
  return (
    <>
      the <OutsideLink href={termsUrl}>terms of service</OutsideLink>
      {privacyUrl && (
        <>
          {" "}
          and the <OutsideLink href={privacyUrl}>privacy policy</OutsideLink>
        </>
      )}
    </>
  );
}
