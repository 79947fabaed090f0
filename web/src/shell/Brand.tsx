import { Anchor, Group, type GroupProps } from "@mantine/core";
import { useService } from "@/api/viewer";
import { TextLink } from "@/components/RouterLinks";
import logo from "@/logo.svg";

export function Logo({ size, alt = "" }: { size: number; alt?: string }) {
  const { logoUrl } = useService();
  return <img src={logoUrl ?? logo} alt={alt} height={size} style={{ maxWidth: size * 4, objectFit: "contain" }} />;
}

const supportUrl = (contact: string) => (/^https?:\/\//i.test(contact) ? contact : `mailto:${contact}`);

/** A link within a sentence. It opens a new tab, so that a half-filled form is not lost. */
export function OutsideLink({ href, children }: { href: string; children: string }) {
  return (
    <Anchor href={href} target="_blank" rel="noreferrer" underline="always" inherit>
      {children}
    </Anchor>
  );
}

/** " at help@example.com", to end a sentence with. Nothing where the operator gave no contact. */
export function AtSupport() {
  const { supportContact } = useService();
  if (!supportContact) return null;
  return (
    <>
      {" at "}
      <OutsideLink href={supportUrl(supportContact)}>{supportContact}</OutsideLink>
    </>
  );
}

/** The manual, and whichever of the price page, the support contact and the policies this installation has. */
export function ServiceLinks(props: GroupProps) {
  const { pricePerLink, supportContact, termsUrl, privacyUrl, refundUrl } = useService();
  const links = {
    Manual: "/manual",
    Support: supportContact && supportUrl(supportContact),
    Terms: termsUrl,
    Privacy: privacyUrl,
    Refunds: refundUrl,
  };
  const look = { size: "xs", c: "dimmed", py: 4 };
  return (
    <Group gap="0 12px" {...props}>
      {pricePerLink.amount > 0 && (
        <TextLink to="/pricing" {...look}>
          Pricing
        </TextLink>
      )}
      {Object.entries(links).map(
        ([label, href]) =>
          href && (
            <Anchor key={label} href={href} target="_blank" rel="noreferrer" {...look}>
              {label}
            </Anchor>
          ),
      )}
    </Group>
  );
}
