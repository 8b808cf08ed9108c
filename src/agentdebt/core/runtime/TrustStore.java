import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Writes the PEM certificates of standard input to a key store. keytool would take only one. */
class TrustStore {
    public static void main(String[] arguments) throws Exception {
        var store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (var one : CertificateFactory.getInstance("X.509").generateCertificates(System.in)) {
            store.setCertificateEntry("certificate-" + store.size(), one);
        }
        try (var file = new FileOutputStream(arguments[0])) {
            store.store(file, arguments[1].toCharArray());
        }
    }
}
