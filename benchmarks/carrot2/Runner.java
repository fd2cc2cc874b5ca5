import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.carrot2.clustering.Cluster;
import org.carrot2.clustering.ClusteringAlgorithm;
import org.carrot2.clustering.Document;
import org.carrot2.clustering.lingo.LingoClusteringAlgorithm;
import org.carrot2.clustering.stc.STCClusteringAlgorithm;
import org.carrot2.language.LanguageComponents;

/**
 * Clusters with Carrot2's defaults, over lines of tab-separated values.
 *
 * <p>In: "algorithm, language, query, count", then "title, snippet" for each hit. Out: "CPU
 * nanoseconds, count", then "positions, phrase, phrase ..." for each group.
 */
public class Runner {
  record Hit(int position, String title, String snippet) implements Document {
    @Override
    public void visitFields(BiConsumer<String, String> visitor) {
      visitor.accept("title", title);
      visitor.accept("snippet", snippet);
    }
  }

  static ClusteringAlgorithm algorithm(String name, String query) {
    if (name.equals("Lingo")) {
      var lingo = new LingoClusteringAlgorithm();
      lingo.queryHint.set(query);
      return lingo;
    }
    var stc = new STCClusteringAlgorithm();
    stc.queryHint.set(query);
    return stc;
  }

  public static void main(String[] arguments) throws Exception {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    var clock = ManagementFactory.getThreadMXBean();
    var loaded = LanguageComponents.loader().load();
    Map<String, LanguageComponents> languages = new HashMap<>();
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] request = line.split("\t", -1);
      List<Hit> hits = new ArrayList<>();
      for (int position = 0; position < Integer.parseInt(request[3]); position++) {
        String[] fields = in.readLine().split("\t", -1);
        hits.add(new Hit(position, fields[0], fields[1]));
      }
      var language = languages.computeIfAbsent(request[1], loaded::language);
      var algorithm = algorithm(request[0], request[2]);
      long start = clock.getCurrentThreadCpuTime();
      List<Cluster<Hit>> groups = algorithm.cluster(hits.stream(), language);
      out.println((clock.getCurrentThreadCpuTime() - start) + "\t" + groups.size());
      for (Cluster<Hit> group : groups) {
        String positions =
            group.getDocuments().stream()
                .map(hit -> String.valueOf(hit.position()))
                .collect(Collectors.joining(" "));
        out.println(positions + "\t" + String.join("\t", group.getLabels()));
      }
      out.flush();
    }
  }
}
