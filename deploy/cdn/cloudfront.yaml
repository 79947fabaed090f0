AWSTemplateFormatVersion: "2010-09-09"
Description: A CloudFront distribution in front of Waypost's redirect nodes. See docs/cdn.md.

Parameters:
  Hostnames:
    Type: CommaDelimitedList
    Description: The short domains.
  CertificateArn:
    Type: String
    Description: A certificate for all of them, from ACM in us-east-1.
  Origin:
    Type: String
    Description: A name that leads to the nodes, and not to this distribution.
  LogBucket:
    Type: String
    Description: A bucket with ACLs enabled, such as NAME.s3.amazonaws.com. Clicks are counted from its logs.

Resources:
  CachePolicy:
    Type: AWS::CloudFront::CachePolicy
    Properties:
      CachePolicyConfig:
        Name: { "Fn::Sub": "${AWS::StackName}-redirects" }
        # Above 0, CloudFront keeps even what is marked private.
        MinTTL: 0
        DefaultTTL: 0
        MaxTTL: 30
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingGzip: false
          # Without Host, one domain's /sale is served for another's.
          HeadersConfig: { HeaderBehavior: whitelist, Headers: [Host] }
          # An answer that depends on the query is private.
          QueryStringsConfig: { QueryStringBehavior: none }
          CookiesConfig: { CookieBehavior: none }

  OriginRequestPolicy:
    Type: AWS::CloudFront::OriginRequestPolicy
    Properties:
      OriginRequestPolicyConfig:
        Name: { "Fn::Sub": "${AWS::StackName}-visitors" }
        HeadersConfig:
          HeaderBehavior: allViewerAndWhitelistCloudFront
          Headers: [CloudFront-Viewer-Address, CloudFront-Viewer-Country]
        QueryStringsConfig: { QueryStringBehavior: all }
        CookiesConfig: { CookieBehavior: none }

  Distribution:
    Type: AWS::CloudFront::Distribution
    Properties:
      DistributionConfig:
        Enabled: true
        Aliases: { Ref: Hostnames }
        ViewerCertificate:
          AcmCertificateArn: { Ref: CertificateArn }
          SslSupportMethod: sni-only
          MinimumProtocolVersion: TLSv1.2_2021
        Origins:
          - Id: nodes
            DomainName: { Ref: Origin }
            CustomOriginConfig: { OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2] }
        DefaultCacheBehavior:
          TargetOriginId: nodes
          ViewerProtocolPolicy: redirect-to-https
          # Passwords are posted, and CloudFront allows POST only together with the rest.
          AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
          CachePolicyId: { Ref: CachePolicy }
          OriginRequestPolicyId: { Ref: OriginRequestPolicy }
        # By default these are kept for ten seconds, so a new link could stay unknown.
        CustomErrorResponses:
          - { ErrorCode: 403, ErrorCachingMinTTL: 0 }
          - { ErrorCode: 404, ErrorCachingMinTTL: 0 }
          - { ErrorCode: 503, ErrorCachingMinTTL: 0 }
        Logging: { Bucket: { Ref: LogBucket }, Prefix: waypost/ }

Outputs:
  Target:
    Description: Point each short domain here.
    Value: { "Fn::GetAtt": [Distribution, DomainName] }
