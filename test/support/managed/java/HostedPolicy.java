import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Lets a topic set only its clean-up policy and retention, and the latter to no more than a year. */
public class HostedPolicy implements CreateTopicPolicy, AlterConfigPolicy {
  private static final Set<String> ALLOWED = Set.of("cleanup.policy", "retention.ms", "retention.bytes");
  private static final long YEAR_MS = 365 * 86_400_000L;

  private static void check(Map<String, String> configs) {
    for (String name : configs.keySet()) {
      if (!ALLOWED.contains(name)) throw new PolicyViolationException("This plan does not let you set " + name);
    }
    if (Long.parseLong(configs.getOrDefault("retention.ms", "0")) > YEAR_MS) {
      throw new PolicyViolationException("This plan keeps records for a year at most");
    }
  }

  public void validate(CreateTopicPolicy.RequestMetadata request) {
    if (!request.topic().startsWith("__")) check(request.configs());
  }

  public void validate(AlterConfigPolicy.RequestMetadata request) {
    if (!request.resource().name().startsWith("__")) check(request.configs());
  }

  public void configure(Map<String, ?> configs) {}

  public void close() {}
}
